#include "grader/grading/check/plot_data.h"

#include "common/rounding.h"
#include "common/text.h"
#include "grader/analysis/launch.h"
#include "grader/grading/check/diagnosis.h"

enum { VECTOR_ROW_CELLS = 2 * WARP_SIZE, VECTOR_CELLS = 32 * VECTOR_ROW_CELLS };

static void copy_sizes(char *out, size_t out_bytes, const struct problem *problem) {
    g_autofree char *sizes = problem_describe(problem);
    text_copy(out, out_bytes, sizes);
}

void plot_data_add_roofs(struct plot_data *plot_data, const struct spec_task *spec,
                         const struct card *card) {
    if (!spec->timed || !spec->timed->group)
        return;
    const struct problem problem = problem_new(spec, spec->timed, 0);
    const struct work work = problem_work(&problem, card);
    const struct roofline roofline = roofline_of(card, &work, card->clock_mhz);
    struct plot_roofs *roofs = &plot_data->roofs;
    *roofs = (struct plot_roofs){.clock_mhz = card->clock_mhz,
                                 .peak_gflops = roofline.compute_peak_flops / 1e9,
                                 .bandwidth_gbs = card->bandwidth_gbs,
                                 .intensity = work_flops(&work) / work.bytes};
    text_copy(roofs->card, sizeof roofs->card, card->name);
    text_copy(roofs->unit, sizeof roofs->unit, roofline.compute_unit ? roofline.compute_unit : "");
    copy_sizes(roofs->sizes, sizeof roofs->sizes, &problem);
}

static void add_line(struct plot_counts *counts, const struct line_counts *line) {
    size_t at = 0;
    while (at < counts->line_count && counts->lines[at].line != line->place.line)
        at++;
    if (at == PLOT_LINES)
        return;
    counts->line_count = MAX(counts->line_count, at + 1);
    counts->lines[at].line = line->place.line;
    for (int i = 0; i < LINE_COLUMNS; i++)
        counts->lines[at].amounts[i] += line_columns[i].amount(&line->counts);
}

static bool is_own_line(const struct line_counts *line, const struct launch_counts *launch) {
    return line->place.file && g_strcmp0(line->place.file, launch->kernel->file) == 0;
}

// Keeps a line's most wasteful request of one kind, in place of a less wasteful one if need be.
// Each kind has half of the places.
static void add_request(struct plot_data *plot_data, const struct line_counts *line,
                        enum waste_kind kind) {
    enum { PLACES = PLOT_REQUESTS / WASTE_KIND_COUNT };
    struct plot_request *places = &plot_data->requests[(size_t)kind * PLACES], *least = places;
    for (struct plot_request *place = places; place < places + PLACES; place++)
        least = place->seen.waste < least->seen.waste ? place : least;
    if (line->worst[kind].waste > least->seen.waste)
        *least = (struct plot_request){line->place.line, kind, line->worst[kind]};
}

void plot_data_keep_explained(struct plot_data *plot_data, const struct findings *findings) {
    plot_data->request_count = 0;
    for (size_t i = 0; i < PLOT_REQUESTS; i++) {
        const struct plot_request request = plot_data->requests[i];
        const enum finding_code code =
            request.kind == WASTE_SECTORS ? FINDING_UNCOALESCED : FINDING_BANK_CONFLICT;
        bool is_explained = false;
        for (size_t j = 0; j < findings->count; j++)
            is_explained |=
                findings->items[j].code == code && findings->items[j].line == request.line;
        if (is_explained && request.seen.waste > 0)
            plot_data->requests[plot_data->request_count++] = request;
    }
}

void plot_data_add_counts(struct plot_data *plot_data, const struct problem *counted,
                          const GPtrArray *launches) {
    struct plot_counts *counts = &plot_data->counts;
    copy_sizes(counts->sizes, sizeof counts->sizes, counted);
    counts->needed_flops = counted->call.flops;
    counts->needed_bytes = counted->call.bytes;
    for (guint i = 0; i < launches->len; i++) {
        const struct launch_counts *launch = launches->pdata[i];
        counts->sectors += counts_sectors(&launch->total);
        for (const struct line_counts *line = launch->lines;
             line < launch->lines + launch->line_count; line++) {
            if (!is_own_line(line, launch))
                continue;
            add_line(counts, line);
            add_request(plot_data, line, WASTE_SECTORS);
            add_request(plot_data, line, WASTE_PASSES);
        }
    }
}

static enum cell judge_element(const struct problem *problem, const void *output, size_t index) {
    const enum precision precision = problem_output(problem)->precision;
    if (problem_accepts(problem, index, number_load(output, index, precision)))
        return CELL_RIGHT;
    return is_poison(output, index, precision) ? CELL_UNWRITTEN : CELL_WRONG;
}

static char *cell_of(struct cell_map *map, size_t index) {
    const size_t across = index % map->cols / map->cell_cols;
    if (map->rows == 1)
        return &map->cells[across / VECTOR_ROW_CELLS][across % VECTOR_ROW_CELLS];
    return &map->cells[index / map->cols / map->cell_rows][across];
}

void plot_data_add_output(struct plot_data *plot_data, const struct problem *problem,
                          const void *output) {
    const struct spec_argument *argument = problem_output(problem);
    if (plot_data->map.rows > 0 || argument_count(argument) < 2)
        return;
    const size_t most_cells = argument->rows == 1 ? VECTOR_CELLS : MAP_SIDE;
    const size_t step = divide_up(MAX(argument->rows, argument->cols), most_cells);
    struct cell_map map = {.rows = argument->rows,
                           .cols = argument->cols,
                           .cell_rows = MIN(step, argument->rows),
                           .cell_cols = MIN(step, argument->cols)};
    g_assert(map.cell_rows > 0 && map.cell_cols > 0);
    for (size_t i = 0; i < argument_count(argument); i++) {
        const enum cell verdict = judge_element(problem, output, i);
        char *cell = cell_of(&map, i);
        *cell = (char)MAX(*cell, (char)verdict); // a worse verdict has a higher character code
        map.wrong += verdict == CELL_WRONG;
        map.unwritten += verdict == CELL_UNWRITTEN;
    }
    text_copy(map.name, sizeof map.name, argument->name);
    copy_sizes(map.sizes, sizeof map.sizes, problem);
    if (map.wrong + map.unwritten > 0)
        plot_data->map = map;
}
