// Computes the metrics: the simulator's counts that a lab.ini can set limits on. Each is a cost, so
// less is better.
#ifndef GRADER_ANALYSIS_METRIC_H
#define GRADER_ANALYSIS_METRIC_H

#include "grader/analysis/launch.h"
#include "grader/findings/finding.h"

enum metric {
    METRIC_SECTORS,
    METRIC_BANK_CONFLICTS,
    METRIC_GLOBAL_REQUESTS,
    METRIC_IDLE_LATENCY,
    METRIC_INSTRUCTIONS,
    METRIC_ATOMICS,
    METRIC_ACCESSES,
    METRIC_BYTES,
    METRIC_FLOPS,
    METRIC_FP64,
    METRIC_COUNT
};

struct costs {
    double of[METRIC_COUNT];
};

// Returns every metric for one call of a task's function, whose launch_counts are in `launches`.
struct costs costs_of(const GPtrArray *launches, const struct card *card);

// Adds a finding that says why a cost is too high.
void explain_cost(struct findings *findings, enum metric metric, const struct costs *costs,
                  const struct costs *reference_costs, const GPtrArray *launches,
                  const struct card *card);

const char *metric_name(enum metric metric);  // in lab.ini and JSON
const char *metric_label(enum metric metric); // for people
bool metric_from_name(enum metric *out, const char *name);

#endif
