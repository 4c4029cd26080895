#include "grader/count/count_prediction.h"

// With --sample, launches run in full until they add up to this many warp instructions, which take
// about two seconds. From then on memory is incomplete, so every later launch is sampled too.
static const double whole_instructions = 1e7;

struct sampling {
    const struct launch_log *log;
    struct launch_counts *counts;
};

static void keep_counts(void *context, const struct launch_profile *profile) {
    struct sampling *sampling = context;
    sampling->counts = launch_counts_new(profile, sampling->log->program, sampling->log->card);
}

static void scale_counts(struct counts *counts, double scale) {
    uint64_t *members = (uint64_t *)counts;
    for (size_t i = 0; i < sizeof *counts / sizeof *members; i++)
        members[i] = (uint64_t)MIN((double)members[i] * scale + 0.5, 0x1p62);
}

// Turns the counts of a sample into estimates for the whole launch.
static void scale_launch(struct launch_counts *launch, const struct prediction *prediction) {
    scale_counts(&launch->total, prediction->count_scale);
    for (size_t i = 0; i < launch->line_count; i++)
        scale_counts(&launch->lines[i].counts, prediction->count_scale);
    launch->distinct_bytes_read = (uint64_t)prediction->footprint.read_bytes;
    launch->distinct_bytes_written = (uint64_t)prediction->footprint.written_bytes;
    launch->is_sampled = true;
}

bool forecast_launch(struct launch_forecaster *forecaster, struct coming_launch launch) {
    if (!forecaster->predictor)
        return true;
    struct sampling sampling = {forecaster->log, NULL};
    launch.counted = forecaster->may_sample ? keep_counts : NULL;
    launch.context = &sampling;
    const struct prediction prediction = predict_launch(forecaster->predictor, &launch);
    void *key = GUINT_TO_POINTER(prediction.number);
    forecaster->log->coming = prediction;
    if (sampling.counts) {
        scale_launch(sampling.counts, &prediction);
        g_hash_table_insert(forecaster->samples, key, sampling.counts);
    }
    const bool is_long =
        prediction.state == PREDICTION_AT_LEAST ||
        forecaster->simulated_instructions + prediction.instructions > whole_instructions;
    if (!forecaster->may_sample || (forecaster->sampled_launches == 0 && !is_long)) {
        forecaster->simulated_instructions += prediction.instructions;
        return true;
    }
    forecaster->sampled_launches++;
    const struct launch_counts *counts = g_hash_table_lookup(forecaster->samples, key);
    if (counts)
        launch_log_add(
            forecaster->log,
            g_memdup2(counts, sizeof *counts + counts->line_count * sizeof *counts->lines));
    return false;
}
