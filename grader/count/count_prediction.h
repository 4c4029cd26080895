// Predicts each launch of a counted program before it runs, and with --sample runs only a sample of
// a long one.
#ifndef GRADER_COUNT_COUNT_PREDICTION_H
#define GRADER_COUNT_COUNT_PREDICTION_H

#include "grader/analysis/launch_log.h"

struct launch_forecaster {
    struct launch_log *log;
    struct predictor *predictor; // NULL if there can be no predictions
    bool may_sample;
    double simulated_instructions; // as predicted, of the launches that have run in full
    guint sampled_launches;        // including those whose sample failed
    GHashTable *samples;           // of launch_counts, by the number of their prediction
};

// Predicts a launch. Returns false if it is not to run, after adding its scaled counts to the log.
bool forecast_launch(struct launch_forecaster *forecaster, struct coming_launch launch);

#endif
