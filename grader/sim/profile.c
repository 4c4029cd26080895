// Adds one set of the simulator's counts to another.
#include "grader/sim/profile.h"

void counts_add(struct counts *total, const struct counts *part) {
    uint64_t *sums = (uint64_t *)total;
    const uint64_t *terms = (const uint64_t *)part;
    for (size_t i = 0; i < sizeof *total / sizeof *sums; i++)
        sums[i] += terms[i];
}
