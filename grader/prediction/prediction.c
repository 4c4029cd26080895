#include "grader/prediction/prediction.h"

#include <math.h>

#include "common/occupancy.h"
#include "common/rounding.h"
#include "grader/prediction/amounts.h"
#include "grader/prediction/what_if.h"
#include "grader/toolchain/disassembly.h"

// A replay covers this many instructions and touched lines, or else one wave of blocks. It stops
// within that wave at the limit, which takes about two seconds.
enum { REPLAY_WORK = 2000000, REPLAY_LIMIT = 12000000 };

// A resource that is busy for this share of the time is the bound, whatever warps wait for.
static const double saturated_share = 0.7;
// Tensor cores that are busy for this share of the time lower the clock to tensor_clock_mhz.
static const double hot_tensor_share = 0.05;

// How often one kernel is sampled: in one shape with different arguments, and in all.
enum { MOST_SAMPLES_OF_SHAPE = 6, MOST_SAMPLES_OF_KERNEL = 24 };
// A kernel is not sampled again after this much work on it, which takes about two seconds.
enum { MOST_WORK_OF_KERNEL = 8000000 };

struct earlier_launch {
    struct device_launch request; // its `params` is NULL
    GBytes *params;
    struct prediction prediction;
    double work; // the instructions and touched lines that were traced or replayed for it
};

static void clear_earlier_launch(void *launch) {
    g_bytes_unref(((struct earlier_launch *)launch)->params);
}

struct predictor {
    const struct program *program;
    struct predictor_options options;
    GPtrArray *modules; // the SASS of each of the program's units
    GHashTable *maps;   // by ptx_kernel
    GArray *earlier;    // of earlier_launch
};

struct predictor *predictor_open(const struct program *program,
                                 const struct predictor_options *options,
                                 const struct toolchain *toolchain, GError **error) {
    struct predictor *predictor = g_new(struct predictor, 1);
    *predictor = (struct predictor){
        program, *options, .modules = g_ptr_array_new_with_free_func((GDestroyNotify)sass_free),
        .earlier = g_array_new(false, false, sizeof(struct earlier_launch)),
        .maps = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)kernel_map_free)};
    g_array_set_clear_func(predictor->earlier, clear_earlier_launch);
    bool ok = true;
    for (size_t i = 0; i < program->unit_count && ok; i++) {
        g_autofree char *text =
            disassemble(program->units[i].cubin_path, LINES_OF_PTX, toolchain, error);
        ok = text != NULL;
        g_ptr_array_add(predictor->modules, ok ? sass_parse(text) : NULL);
    }
    if (!ok)
        g_clear_pointer(&predictor, predictor_close);
    return predictor;
}

void predictor_close(struct predictor *predictor) {
    if (!predictor)
        return;
    g_array_unref(predictor->earlier);
    g_hash_table_unref(predictor->maps);
    g_ptr_array_unref(predictor->modules);
    g_free(predictor);
}

const struct machine *predictor_machine(const struct predictor *predictor) {
    return &predictor->options.machine;
}

// Returns the map of a kernel, or NULL if it has no SASS.
static const struct kernel_map *map_of(struct predictor *predictor,
                                       const struct ptx_kernel *kernel) {
    struct kernel_map *map = g_hash_table_lookup(predictor->maps, kernel);
    for (size_t i = 0; !map && i < predictor->program->unit_count; i++) {
        const struct ptx_module *ptx = predictor->program->units[i].ptx;
        const struct sass_module *module = predictor->modules->pdata[i];
        const GArray *sass = g_hash_table_lookup(module->kernels, kernel->name);
        if (ptx_find_kernel(ptx, kernel->name) != kernel || !sass || sass->len == 0)
            continue;
        map = kernel_map_new(sass, ptx, &predictor->options.machine);
        g_hash_table_insert(predictor->maps, (void *)kernel, map);
    }
    return map;
}

// Returns how many SMs a launch can keep full. Large clusters leave some of them idle.
static uint64_t usable_sms(const struct card *card, const struct device_launch *request, int room) {
    const uint32_t size = launch_cluster_blocks(request);
    const int sm_blocks = CLAMP(room, 1, CLUSTER_SM_BLOCKS);
    return (uint64_t)MAX(occupancy_clusters(card, sm_blocks, size) * (int)size / sm_blocks, 1);
}

static struct placement place_launch(const struct predictor *predictor,
                                     const struct coming_launch *launch) {
    const struct device_launch *request = launch->request;
    const struct card *card = &predictor->options.machine.card;
    const struct kernel_resources resources = program_resources(predictor->program, launch->kernel);
    struct placement placement = {launch_block_count(request),
                                  .shared_bytes =
                                      (uint64_t)resources.shared_bytes + request->shared_bytes,
                                  .is_l2_warm = predictor->options.is_l2_warm};
    const int threads = (int)dimensions_size(request->block);
    int room = occupancy_of(card, threads, resources.registers, placement.shared_bytes).blocks;
    if (request->cluster[0])
        room = MIN(room, CLUSTER_SM_BLOCKS);
    placement.sm_blocks = divide_up(placement.block_count, usable_sms(card, request, room));
    placement.sm_share = (double)placement.sm_blocks / (double)placement.block_count;
    placement.resident_blocks = (int)MIN((uint64_t)MAX(room, 1), placement.sm_blocks);
    placement.room_for_blocks = MAX(room, 1);
    return placement;
}

static guint hash_place(const void *place) {
    return (guint)((const struct ptx_place *)place)->line;
}

static gboolean equal_places(const void *first, const void *second) {
    const struct ptx_place *a = first, *b = second;
    return a->file == b->file && a->line == b->line;
}

enum blamed { ALL_INSTRUCTIONS, ONLY_DIVISIONS };

// Returns the cycles of one limit, and finds the source line that has most of them.
static double blame(struct blamed_line *out, const struct replay *replay,
                    const struct kernel_map *map, enum limit limit, enum blamed blamed) {
    g_autoptr(GHashTable) sums = g_hash_table_new_full(hash_place, equal_places, NULL, g_free);
    double total = 0, most = 0;
    for (uint32_t i = 0; i < map->code_length; i++) {
        if (blamed == ONLY_DIVISIONS && !map->prices[i].divides)
            continue;
        const struct ptx_place *place = map->places[map->code[i].text_line];
        const double cycles = replay->of_instruction[i][limit];
        total += cycles;
        if (!place || cycles == 0 || map->prices[i].is_in_subroutine)
            continue;
        double *sum = g_hash_table_lookup(sums, place);
        if (!sum)
            g_hash_table_insert(sums, (void *)place, sum = g_new0(double, 1));
        *sum += cycles;
        if (*sum > most) {
            most = *sum;
            out->place = (struct source_place){place->file, place->line};
        }
    }
    out->share = total > 0 ? most / total : 0;
    return total;
}

static enum limit largest_share(const struct prediction *prediction, enum limit first,
                                enum limit end) {
    enum limit largest = first;
    for (enum limit limit = first; limit < end; limit++)
        if (prediction->shares[limit] > prediction->shares[largest])
            largest = limit;
    return largest;
}

static void explain(struct prediction *prediction, const struct replay *replay,
                    const struct kernel_map *map) {
    double waiting = 0;
    for (enum limit limit = 0; limit < LIMIT_IDLE_SMS; limit++) {
        prediction->shares[limit] =
            blame(&prediction->lines[limit], replay, map, limit, ALL_INSTRUCTIONS);
        waiting += limit >= RESOURCE_COUNT ? prediction->shares[limit] : 0;
    }
    prediction->division_share =
        blame(&prediction->division_line, replay, map, LIMIT_ISSUE, ONLY_DIVISIONS) /
        fmax(prediction->shares[LIMIT_ISSUE], 1);
    for (enum limit limit = 0; limit < LIMIT_IDLE_SMS; limit++)
        prediction->shares[limit] =
            fmin(prediction->shares[limit] /
                     fmax(limit < RESOURCE_COUNT ? replay->replayed_cycles : waiting, 1),
                 1);
}

// Lowers the shares of a launch that takes `times` as long as its replay, because its blocks wait
// for each other's values.
static void add_chain_wait(struct prediction *prediction, double times) {
    for (enum limit limit = 0; limit < LIMIT_IDLE_SMS; limit++)
        prediction->shares[limit] /= times;
    prediction->shares[LIMIT_MEMORY_LATENCY] += 1 - 1 / times;
    prediction->lines[LIMIT_MEMORY_LATENCY] = (struct blamed_line){0};
}

static enum limit find_bound(const struct prediction *prediction) {
    if (prediction->shares[LIMIT_LAUNCH] > 0.5)
        return LIMIT_LAUNCH;
    enum limit busiest = largest_share(prediction, 0, RESOURCE_COUNT);
    // The banks' share includes every issue slot, and an arithmetic unit says more than either.
    if (busiest == LIMIT_REGISTER_BANKS &&
        prediction->shares[busiest] < 1.1 * prediction->shares[LIMIT_ISSUE])
        busiest = LIMIT_ISSUE;
    if (busiest == LIMIT_ISSUE &&
        prediction->shares[LIMIT_FP32] > 0.85 * prediction->shares[busiest])
        busiest = LIMIT_FP32;
    const bool is_saturated = prediction->shares[busiest] >= saturated_share;
    const bool is_of_card = busiest == LIMIT_DRAM || busiest == LIMIT_ATOMICS;
    if (prediction->shares[LIMIT_IDLE_SMS] > 0.4 && !(is_saturated && is_of_card))
        return LIMIT_IDLE_SMS;
    return is_saturated ? busiest : largest_share(prediction, RESOURCE_COUNT, LIMIT_IDLE_SMS);
}

static struct prediction predict_from(const struct replay_input *input,
                                      const struct predictor_options *options) {
    const struct machine *machine = input->machine;
    const struct trace *trace = input->trace;
    const struct card *card = &machine->card;
    const struct replay replay = replay_blocks(input, REPLAY_WORK, REPLAY_LIMIT);
    const double grid_scale = (double)input->placement->block_count / trace->blocks->len;
    struct prediction prediction = {
        trace->end == SAMPLE_COMPLETE ? PREDICTION_MADE : PREDICTION_AT_LEAST,
        .footprint = replay.footprint, .count_scale = grid_scale * trace->count_scale,
        .amounts = amounts_of(trace, input->placement), .chain = trace->chain};
    explain(&prediction, &replay, input->map);
    g_free(replay.of_instruction);
    const double cycles = cycles_with_waits(input, replay.cycles);
    if (cycles > replay.cycles)
        add_chain_wait(&prediction, cycles / replay.cycles);

    const bool is_hot =
        prediction.shares[LIMIT_TENSOR] > hot_tensor_share && card->tensor_clock_mhz > 0;
    prediction.time_s = 1e-6 * (fmax(cycles / (is_hot ? card->tensor_clock_mhz : card->clock_mhz),
                                     replay.least_dram_cycles / card->clock_mhz) +
                                machine->next_launch_us);
    prediction.shares[LIMIT_LAUNCH] = 1e-6 * machine->next_launch_us / prediction.time_s;
    prediction.shares[LIMIT_IDLE_SMS] = 1 - 1 / input->placement->sm_share / card->sm_count;
    prediction.bound = find_bound(&prediction);
    prediction.amounts.time_s = prediction.time_s;
    if (options->tries_fixes)
        try_fixes(&prediction, input, cycles, options->reference);
    return prediction;
}

static struct prediction predict_anew(double *work, struct predictor *predictor,
                                      const struct coming_launch *launch) {
    const struct kernel_map *map = map_of(predictor, launch->kernel);
    if (!map)
        return (struct prediction){.state = PREDICTION_NONE};
    const struct placement placement = place_launch(predictor, launch);
    struct trace *trace = trace_launch(&(struct trace_request){
        launch->device, launch->request, map, &predictor->options.machine, placement.block_count,
        placement.room_for_blocks, launch->counted, launch->context});
    const struct replay_input input = {&predictor->options.machine, map, trace, &placement};
    struct prediction prediction = {.state = PREDICTION_NONE};
    if (trace->end != SAMPLE_FAILED)
        prediction = predict_from(&input, &predictor->options);
    // Tracing takes about three times as long as replaying. A short launch is replayed whole.
    *work = 3 * (trace->instructions + trace->touches->len) +
            fmin(prediction.amounts.instructions * placement.sm_share, REPLAY_WORK);
    trace_free(trace);
    return prediction;
}

// Returns the earlier launch that stands for this one, or NULL if it needs a sample of its own.
static const struct earlier_launch *
find_earlier(const GArray *all, const struct device_launch *request, GBytes *params) {
    const struct earlier_launch *of_shape = NULL, *of_kernel = NULL;
    int shape_samples = 0, kernel_samples = 0;
    double work = 0;
    for (guint i = 0; i < all->len; i++) {
        const struct earlier_launch *earlier = &g_array_index(all, struct earlier_launch, i);
        if (earlier->request.kernel != request->kernel)
            continue;
        of_kernel = earlier;
        kernel_samples++;
        work += earlier->work;
        if (!launches_have_same_shape(&earlier->request, request))
            continue;
        if (g_bytes_equal(earlier->params, params))
            return earlier;
        of_shape = earlier;
        shape_samples++;
    }
    if (shape_samples < MOST_SAMPLES_OF_SHAPE && kernel_samples < MOST_SAMPLES_OF_KERNEL &&
        work < MOST_WORK_OF_KERNEL)
        return NULL;
    return of_shape ? of_shape : of_kernel;
}

// Returns an earlier launch's prediction for another number of blocks. The work grows with that
// number, and the time with the blocks of the busiest SM.
static struct prediction scale_to_grid(const struct earlier_launch *earlier,
                                       const struct device_launch *request,
                                       const struct machine *machine) {
    struct prediction prediction = earlier->prediction;
    const double blocks = dimensions_size(request->grid),
                 before = dimensions_size(earlier->request.grid);
    const double time_scale =
        ceil(blocks / machine->card.sm_count) / ceil(before / machine->card.sm_count);
    prediction.time_s +=
        fmax(prediction.time_s - 1e-6 * machine->next_launch_us, 0) * (time_scale - 1);
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        prediction.saved_s[fix] *= time_scale;
    prediction.pair.saved_s *= time_scale;
    prediction.amounts = (struct amounts){0};
    amounts_add(&prediction.amounts, &earlier->prediction.amounts, blocks / before);
    prediction.footprint.read_bytes *= blocks / before;
    prediction.footprint.written_bytes *= blocks / before;
    prediction.count_scale *= blocks / before;
    return prediction;
}

struct prediction predict_launch(struct predictor *predictor, const struct coming_launch *launch) {
    const struct device_launch *request = launch->request;
    g_autoptr(GBytes) params = g_bytes_new(request->params, request->params_bytes);
    const struct earlier_launch *earlier = find_earlier(predictor->earlier, request, params);
    if (earlier)
        return scale_to_grid(earlier, request, &predictor->options.machine);
    struct earlier_launch made = {*request, .params = g_steal_pointer(&params)};
    made.prediction = predict_anew(&made.work, predictor, launch);
    made.request.params = NULL;
    made.prediction.number = predictor->earlier->len;
    g_array_append_val(predictor->earlier, made);
    return made.prediction;
}
