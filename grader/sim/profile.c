// Adds up the simulator's counts.
#include "grader/sim/profile.h"

void counts_add(struct counts *total, const struct counts *part) {
    uint64_t *sums = (uint64_t *)total;
    const uint64_t *terms = (const uint64_t *)part;
    for (size_t i = 0; i < sizeof *total / sizeof *sums; i++)
        sums[i] += terms[i];
}

double counts_instructions(const struct counts *counts) {
    uint64_t sum = 0;
    for (int kind = 0; kind < CLASS_COUNT; kind++)
        sum += counts->instructions[kind];
    return (double)sum;
}

double counts_arithmetic(const struct counts *counts) {
    const uint64_t *of = counts->instructions;
    return (double)(of[CLASS_FP16] + of[CLASS_FP32] + of[CLASS_FP64]);
}

double counts_flops(const struct counts *counts) {
    return (double)(counts->flops[PRECISION_FP16] + counts->flops[PRECISION_FP32] +
                    counts->flops[PRECISION_FP64] + counts->tensor_flops);
}

double counts_fp64_flops(const struct counts *counts) {
    return (double)counts->flops[PRECISION_FP64];
}

double counts_sectors(const struct counts *counts) {
    return (double)(counts->global_load.sectors + counts->global_store.sectors +
                    counts->global_atomic_sectors);
}

double counts_global_requests(const struct counts *counts) {
    return (double)(counts->global_load.requests + counts->global_store.requests +
                    counts->global_atomic.requests);
}

double counts_shared_requests(const struct counts *counts) {
    return (double)(counts->shared_load.requests + counts->shared_store.requests);
}

double counts_bank_conflicts(const struct counts *counts) {
    return (double)(counts->shared_load.extra_passes + counts->shared_store.extra_passes);
}

double counts_atomic_passes(const struct counts *counts) {
    return (double)(counts->global_atomic.requests + counts->global_atomic.extra_passes +
                    counts->shared_atomic.requests + counts->shared_atomic.extra_passes);
}
