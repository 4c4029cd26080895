// Predicts each launch and copy of a simulated program before it runs, and logs the prediction. It
// can also have only a sample of a launch run, and log that sample's counts, scaled up.
#ifndef GRADER_ANALYSIS_FORECAST_H
#define GRADER_ANALYSIS_FORECAST_H

#include "grader/analysis/launch_log.h"

enum sampling {
    SAMPLE_NOTHING,   // every launch runs in full
    SAMPLE_WHEN_LONG, // launches run in full for about two seconds, and are sampled after that
    SAMPLE_ALL,
};

struct forecaster {
    struct launch_log *log;
    struct predictor *predictor; // NULL if there can be no predictions
    enum sampling sampling;
    double simulated_instructions; // as predicted, of the launches that have run in full
    guint sampled_launches;        // including those whose sample failed
    enum prediction_state state;   // the worst of any launch
    double moved_bytes;            // by copies and fills
    GHashTable *samples;           // of launch_counts, by the number of their prediction
};

// Starts a forecaster, which takes over the predictor.
struct forecaster forecaster_start(struct launch_log *log, struct predictor *predictor,
                                   enum sampling sampling);
void forecaster_end(struct forecaster *forecaster);

// Predicts a launch. Returns false if it is not to run, after adding its scaled counts to the log.
bool forecast_launch(struct forecaster *forecaster, struct coming_launch launch);
// Adds the time of a copy or a fill to the log.
void forecast_move(struct forecaster *forecaster, uint64_t read_bytes, uint64_t written_bytes);

#endif
