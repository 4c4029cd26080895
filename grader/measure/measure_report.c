// Writes the report of `peaklab measure`, as text or JSON.
#include "grader/measure/measurement.h"

#include <math.h>

#include "common/ordering.h"
#include "common/text.h"
#include "grader/output/terminal.h"

enum { VALUE_COLUMN = 12 };

static void start_row(FILE *out, const char *label) {
    fprintf(out, "  %-*s", VALUE_COLUMN - 2, label);
}

static void print_flops(FILE *out, const struct measured_launch *launch, const struct work *work) {
    g_autoptr(GString) parts = g_string_new("");
    for (int total = TAP_FP16; total <= TAP_TENSOR; total++)
        if (launch->totals[total])
            text_add_item(parts, ", ", "%s %s", text_count((double)launch->totals[total]).text,
                          total == TAP_TENSOR ? "on tensor cores" : precision_name(total));
    start_row(out, "FLOPs");
    if (parts->len == 0)
        print_wrapped(out, VALUE_COLUMN, "0");
    else
        print_wrapped(out, VALUE_COLUMN, "%s GFLOPS, from %s",
                      text_count(work_flops(work) / launch->time_s / 1e9).text, parts->str);
}

static void print_bytes(FILE *out, const struct measured_launch *launch, const struct work *work) {
    const uint64_t *totals = launch->totals;
    start_row(out, "requested");
    print_wrapped(out, VALUE_COLUMN, "%s GB/s, from %s loaded and %s stored",
                  text_count(work->bytes / launch->time_s / 1e9).text,
                  text_si((double)totals[TAP_LOADED_BYTES], "B").text,
                  text_si((double)totals[TAP_STORED_BYTES], "B").text);
    start_row(out, "distinct");
    if (isnan(distinct_bytes(launch)))
        print_wrapped(out, VALUE_COLUMN, "not known, because wmma loads or stores global memory");
    else
        print_wrapped(out, VALUE_COLUMN, "%s GB/s, from %s read and %s written",
                      text_count(distinct_bytes(launch) / launch->time_s / 1e9).text,
                      text_si((double)totals[TAP_DISTINCT_READ_BYTES], "B").text,
                      text_si((double)totals[TAP_DISTINCT_WRITTEN_BYTES], "B").text);
}

// Prints a launch's share of each roof. DRAM's share comes from the distinct bytes, because caches
// can serve every request for a sector but the first.
static void print_roofline(FILE *out, const struct measured_launch *launch, const struct work *work,
                           const struct card *card) {
    const struct roofline roofs = roofline_of(card, work, card->clock_mhz);
    const double bytes = distinct_bytes(launch), share = dram_share(launch, card);
    g_autoptr(GString) text = g_string_new("");
    if (bytes > 0)
        g_string_printf(text, "%s FLOPs a distinct byte",
                        text_figure(work_flops(work) / bytes).text);
    if (share > 0)
        text_add_item(text, "; ", "%.1f%% of DRAM's %s", 100 * share,
                      text_si(card->bandwidth_gbs * 1e9, "B/s").text);
    else if (bytes > 0 && card->bandwidth_gbs > 0)
        text_add_item(text, "; ", "no share of DRAM, since L2 can hold much of the data");
    if (roofs.compute_s > 0)
        text_add_item(text, "; ", "%.0f%% of the %s peak of %s",
                      100 * roofs.compute_s / launch->time_s, roofs.compute_unit,
                      text_si(roofs.compute_peak_flops, "FLOPS").text);
    if (text->len == 0)
        return;
    start_row(out, "roofline");
    print_wrapped(out, VALUE_COLUMN, "%s", text->str);
}

static void print_work(FILE *out, const struct measured_launch *launch, const struct card *card) {
    const struct work work = measured_work(launch);
    print_flops(out, launch, &work);
    print_bytes(out, launch, &work);
    print_roofline(out, launch, &work, card);
    if (launch->totals[TAP_UNPRICED] > 0) {
        start_row(out, "left out");
        print_wrapped(out, VALUE_COLUMN,
                      "the work of %s thread instructions that cannot be priced, such as bulk "
                      "copies and texture reads",
                      text_count((double)launch->totals[TAP_UNPRICED]).text);
    }
}

static int by_time(const void *a, const void *b) {
    const double left = (*(struct measured_launch *const *)a)->time_s;
    const double right = (*(struct measured_launch *const *)b)->time_s;
    return COMPARE(left, right);
}

static void print_group(FILE *out, GPtrArray *group, const struct card *card) {
    g_ptr_array_sort(group, by_time);
    const struct measured_launch *fastest = group->pdata[0],
                                 *slowest = group->pdata[group->len - 1];
    const struct measured_launch *median = group->pdata[(group->len - 1) / 2];
    print_launch_heading(out, median->kernel, median->grid, median->block);
    fputc('\n', out);
    start_row(out, "time");
    fprintf(out, "%.4g ms", 1e3 * median->time_s);
    if (group->len > 1)
        fprintf(out, ", the median of %s launches from %.4g to %.4g", text_count(group->len).text,
                1e3 * fastest->time_s, 1e3 * slowest->time_s);
    fputc('\n', out);
    if (median->is_counted)
        print_work(out, median, card);
    else
        print_wrapped(out, 2, "  It has no counts: the second run did not make this launch.");
}

// Returns the launches grouped by kernel and shape, in the order that each group first ran.
static GPtrArray *group_launches(const GArray *launches) {
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < launches->len; i++) {
        struct measured_launch *launch = &g_array_index(launches, struct measured_launch, i);
        char *key = launch_key(launch);
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (!group)
            g_ptr_array_add(groups, group = g_ptr_array_new());
        g_hash_table_insert(by_key, key, group);
        g_ptr_array_add(group, launch);
    }
    return groups;
}

void print_measurement(FILE *out, const struct measurement *measurement) {
    g_autoptr(GPtrArray) groups = group_launches(measurement->launches);
    for (guint i = 0; i < groups->len; i++)
        print_group(out, groups->pdata[i], &measurement->card);
    if (measurement->program) {
        fputc('\n', out);
        print_wrapped(out, 0,
                      "%s launch%s of the program's own kernels, each timed alone on the %s. Peaks "
                      "are at its listed %.0f MHz. Caches may serve requested bytes. Distinct "
                      "bytes count each 32-byte sector once, so DRAM may move more. Any "
                      "times that the program printed include the cost of this measuring.",
                      text_count(measurement->launches->len).text,
                      measurement->launches->len == 1 ? "" : "es", measurement->card.name,
                      measurement->card.clock_mhz);
    }
    if (measurement->exit_status > 0)
        fprintf(out, "The program exited with status %d.\n", measurement->exit_status);
    for (size_t i = 0; i < measurement->findings.count; i++)
        print_finding(out, 0, &measurement->findings.items[i], NULL);
}

static json_t *json_of_work(const struct measured_launch *launch, const struct card *card) {
    json_int_t totals[TAP_TOTAL_COUNT];
    for (int i = 0; i < TAP_TOTAL_COUNT; i++)
        totals[i] = (json_int_t)launch->totals[i];
    const struct work work = measured_work(launch);
    const struct roofline roofs = roofline_of(card, &work, card->clock_mhz);
    return json_pack("{s{sI sI sI sI} sI sI sI so so so so so}", "flops", "fp16", totals[TAP_FP16],
                     "fp32", totals[TAP_FP32], "fp64", totals[TAP_FP64], "tensor",
                     totals[TAP_TENSOR], "global_load_bytes", totals[TAP_LOADED_BYTES],
                     "global_store_bytes", totals[TAP_STORED_BYTES], "unpriced_instructions",
                     totals[TAP_UNPRICED], "gflops",
                     json_of_number(work_flops(&work) / launch->time_s / 1e9), "gbs",
                     json_of_number(work.bytes / launch->time_s / 1e9), "intensity",
                     json_of_number(work_flops(&work) / work.bytes), "compute_share",
                     json_of_number(roofs.compute_s / launch->time_s), "memory_share",
                     json_of_number(roofs.memory_s / launch->time_s));
}

static json_t *json_of_distinct(const struct measured_launch *launch, const struct card *card) {
    const double bytes = distinct_bytes(launch);
    const double written = isnan(bytes) ? NAN : (double)launch->totals[TAP_DISTINCT_WRITTEN_BYTES];
    return json_pack("{so so so}", "distinct_read_bytes", json_of_number(bytes - written),
                     "distinct_written_bytes", json_of_number(written), "dram_share",
                     json_of_number(dram_share(launch, card)));
}

json_t *json_of_measurement(const struct measurement *measurement) {
    json_t *list = json_array();
    for (guint i = 0; i < measurement->launches->len; i++) {
        const struct measured_launch *launch =
            &g_array_index(measurement->launches, struct measured_launch, i);
        json_t *object = json_of_launch_heading(launch->kernel, launch->grid, launch->block);
        json_object_set_new(object, "time_ms", json_of_number(1e3 * launch->time_s));
        json_object_set_new(object, "counted", json_boolean(launch->is_counted));
        if (launch->is_counted) {
            json_object_update_new(object, json_of_work(launch, &measurement->card));
            json_object_update_new(object, json_of_distinct(launch, &measurement->card));
        }
        json_array_append_new(list, object);
    }
    return json_pack("{si ss ss so so so}", "format", JSON_FORMAT, "card", measurement->card.name,
                     "toolkit", measurement->toolkit, "exit_status",
                     json_of_exit_status(measurement->exit_status), "launches", list, "findings",
                     json_of_findings(&measurement->findings));
}
