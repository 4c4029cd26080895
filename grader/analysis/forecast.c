#include "grader/analysis/forecast.h"

// SAMPLE_WHEN_LONG runs launches in full until they add up to this many warp instructions, which
// take about two seconds. From then on memory is incomplete, so every later launch is sampled too.
static const double whole_instructions = 1e7;

struct sample_counts {
    const struct launch_log *log;
    struct launch_counts *counts;
};

static void keep_counts(void *context, const struct launch_profile *profile) {
    struct sample_counts *sample = context;
    sample->counts = launch_counts_new(profile, sample->log->program, sample->log->card);
}

static void scale_counts(struct counts *counts, double scale) {
    uint64_t *members = (uint64_t *)counts;
    for (size_t i = 0; i < sizeof *counts / sizeof *members; i++)
        members[i] = (uint64_t)MIN((double)members[i] * scale + 0.5, 0x1p62);
}

// Returns estimates of a whole launch's counts, from those of its sample or an earlier launch's.
static struct launch_counts *scaled_launch(const struct launch_counts *sample,
                                           const struct device_launch *request,
                                           const struct prediction *prediction) {
    struct launch_counts *launch =
        g_memdup2(sample, sizeof *sample + sample->line_count * sizeof *sample->lines);
    memcpy(launch->grid, request->grid, sizeof launch->grid);
    memcpy(launch->block, request->block, sizeof launch->block);
    scale_counts(&launch->total, prediction->count_scale);
    for (size_t i = 0; i < launch->line_count; i++)
        scale_counts(&launch->lines[i].counts, prediction->count_scale);
    launch->distinct_bytes_read = (uint64_t)prediction->footprint.read_bytes;
    launch->distinct_bytes_written = (uint64_t)prediction->footprint.written_bytes;
    launch->is_sampled = true;
    return launch;
}

struct forecaster forecaster_start(struct launch_log *log, struct predictor *predictor,
                                   enum sampling sampling) {
    return (struct forecaster){log, predictor, sampling, .state = PREDICTION_MADE,
                               .samples = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void forecaster_end(struct forecaster *forecaster) {
    g_hash_table_unref(forecaster->samples);
    predictor_close(forecaster->predictor);
}

void forecast_move(struct forecaster *forecaster, uint64_t read_bytes, uint64_t written_bytes) {
    forecaster->moved_bytes += (double)(read_bytes + written_bytes);
    if (forecaster->predictor)
        forecaster->log->device_time_s += machine_move_seconds(
            predictor_machine(forecaster->predictor), (double)read_bytes, (double)written_bytes);
}

bool forecast_launch(struct forecaster *forecaster, struct coming_launch launch) {
    if (!forecaster->predictor)
        return true;
    struct sample_counts sample = {forecaster->log, NULL};
    launch.counted = forecaster->sampling == SAMPLE_NOTHING ? NULL : keep_counts;
    launch.context = &sample;
    const struct prediction prediction = predict_launch(forecaster->predictor, &launch);
    void *key = GUINT_TO_POINTER(prediction.number);
    forecaster->log->coming = prediction;
    forecaster->state = MIN(forecaster->state, prediction.state);
    if (sample.counts)
        g_hash_table_insert(forecaster->samples, key, sample.counts);
    const bool is_long =
        forecaster->sampling == SAMPLE_ALL || prediction.state == PREDICTION_AT_LEAST ||
        forecaster->simulated_instructions + prediction.amounts.instructions > whole_instructions;
    if (forecaster->sampling == SAMPLE_NOTHING || (forecaster->sampled_launches == 0 && !is_long)) {
        forecaster->simulated_instructions += prediction.amounts.instructions;
        return true;
    }
    forecaster->sampled_launches++;
    const struct launch_counts *counts = g_hash_table_lookup(forecaster->samples, key);
    if (counts)
        launch_log_add(forecaster->log, scaled_launch(counts, launch.request, &prediction));
    return false;
}
