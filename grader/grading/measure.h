// The counts that earn efficiency points. Each is a cost, so less is better.
#ifndef GRADER_GRADING_MEASURE_H
#define GRADER_GRADING_MEASURE_H

#include "grader/findings/finding.h"
#include "grader/findings/launch.h"

enum measure {
    MEASURE_SECTORS,
    MEASURE_BANK_CONFLICTS,
    MEASURE_GLOBAL_REQUESTS,
    MEASURE_IDLE_LATENCY,
    MEASURE_INSTRUCTIONS,
    MEASURE_ATOMICS,
    MEASURE_ACCESSES,
    MEASURE_BYTES,
    MEASURE_FLOPS,
    MEASURE_FP64,
    MEASURE_COUNT
};

struct costs {
    double of[MEASURE_COUNT];
};

// `launches` holds the launch_records of one call of a task's function.
struct costs costs_of(const GPtrArray *launches, const struct card *card);

// Says why a cost is too high, unless a finding does already.
void explain_cost(struct findings *findings, enum measure measure, double reference_cost,
                  const GPtrArray *launches, const struct card *card);

const char *measure_name(enum measure measure);  // in lab.ini and JSON
const char *measure_label(enum measure measure); // for people
bool measure_from_name(enum measure *out, const char *name);

#endif
