#include "grader/measure/launches.h"

#include <math.h>

#include "grader/ptx/kernel_names.h"

enum {
    UNIT,
    NAME,
    GRID,
    BLOCK = GRID + 3,
    TIME_NS = BLOCK + 3,
    TOTALS,
    FIELD_COUNT = TOTALS + TAP_TOTAL_COUNT
};

static uint64_t number_in(char **fields, int index) {
    return g_ascii_strtoull(fields[index], NULL, 10);
}

// Parses one line of the log. Ignores an incomplete line, which a killed program may leave.
static void add_launch(GArray *launches, const char *line, const struct program *program) {
    g_auto(GStrv) fields = g_strsplit(line, " ", -1);
    if (g_strv_length(fields) != FIELD_COUNT || number_in(fields, UNIT) >= program->unit_count)
        return;
    struct measured_launch launch = {
        ptx_find_kernel(program->units[number_in(fields, UNIT)].ptx, fields[NAME]),
        .time_s = (double)number_in(fields, TIME_NS) / 1e9};
    for (int axis = 0; axis < 3; axis++) {
        launch.grid[axis] = (uint32_t)number_in(fields, GRID + axis);
        launch.block[axis] = (uint32_t)number_in(fields, BLOCK + axis);
    }
    for (int total = 0; total < TAP_TOTAL_COUNT; total++)
        launch.totals[total] = number_in(fields, TOTALS + total);
    if (launch.kernel)
        g_array_append_val(launches, launch);
}

static void add_failure(struct findings *findings, const char *line) {
    g_auto(GStrv) fields = g_strsplit(line, " ", 3);
    if (g_strv_length(fields) < 3)
        return;
    g_autofree char *name = kernel_name(fields[1]);
    findings_add(
        findings, FINDING_LAUNCH_FAILED, NOWHERE,
        "A launch of %s fails: %s. `peaklab count`, on a small size, can say where and why.", name,
        fields[2]);
}

GArray *launches_parse(struct findings *findings, const char *log, const struct program *program) {
    GArray *launches = g_array_new(false, false, sizeof(struct measured_launch));
    for (const char *end; (end = strchr(log, '\n')); log = end + 1) {
        g_autofree char *line = g_strndup(log, end - log);
        if (g_str_has_prefix(line, "failed "))
            add_failure(findings, line);
        else
            add_launch(launches, line, program);
    }
    return launches;
}

char *launch_key(const struct measured_launch *launch) {
    const uint32_t *grid = launch->grid, *block = launch->block;
    return g_strdup_printf("%p %u %u %u %u %u %u", (const void *)launch->kernel, grid[0], grid[1],
                           grid[2], block[0], block[1], block[2]);
}

void launches_take_counts(GArray *timed, const GArray *counted) {
    g_autoptr(GHashTable) queues =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < counted->len; i++) {
        struct measured_launch *launch = &g_array_index(counted, struct measured_launch, i);
        g_autofree char *key = launch_key(launch);
        if (!g_hash_table_contains(queues, key))
            g_hash_table_insert(queues, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(queues, key), launch);
    }
    for (guint i = 0; i < timed->len; i++) {
        struct measured_launch *launch = &g_array_index(timed, struct measured_launch, i);
        g_autofree char *key = launch_key(launch);
        GQueue *queue = g_hash_table_lookup(queues, key);
        const struct measured_launch *twin = queue ? g_queue_pop_head(queue) : NULL;
        launch->is_counted = twin != NULL;
        if (twin)
            memcpy(launch->totals, twin->totals, sizeof launch->totals);
    }
}

struct work measured_work(const struct measured_launch *launch) {
    const uint64_t *totals = launch->totals;
    return (struct work){
        .flops = {(double)totals[TAP_FP16], (double)totals[TAP_FP32], (double)totals[TAP_FP64]},
        .tensor_flops = (double)totals[TAP_TENSOR],
        .bytes = (double)(totals[TAP_LOADED_BYTES] + totals[TAP_STORED_BYTES]),
    };
}

double distinct_bytes(const struct measured_launch *launch) {
    const uint64_t *totals = launch->totals;
    if (totals[TAP_UNMAPPED_BYTES] > 0)
        return NAN;
    return (double)(totals[TAP_DISTINCT_READ_BYTES] + totals[TAP_DISTINCT_WRITTEN_BYTES]);
}

double dram_share(const struct measured_launch *launch, const struct card *card) {
    const double share = distinct_bytes(launch) / launch->time_s / (1e9 * card->bandwidth_gbs);
    return distinct_bytes(launch) > (double)card->l2_bytes && share <= 1 ? share : NAN;
}
