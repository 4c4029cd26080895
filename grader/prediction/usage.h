// Adds up where the cycles of a replay go.
#ifndef GRADER_PREDICTION_USAGE_H
#define GRADER_PREDICTION_USAGE_H

#include <stdint.h>

#include "grader/prediction/limit.h"

struct usage {
    // For each SASS instruction, the SM cycles for which it kept each resource busy, and the cycles
    // for which warps waited for it.
    double (*of_instruction)[LIMIT_COUNT];
    uint32_t instruction; // the one that is being replayed
};

static inline void usage_add(struct usage *usage, enum limit limit, double cycles) {
    usage->of_instruction[usage->instruction][limit] += cycles;
}

#endif
