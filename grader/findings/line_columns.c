#include "grader/findings/line_columns.h"

#include "grader/findings/launch.h"

static double flops(const struct counts *counts) {
    const uint64_t *of = counts->flops;
    return (double)(of[PRECISION_FP16] + of[PRECISION_FP32] + of[PRECISION_FP64] +
                    counts->tensor_flops);
}

static double divergent_branches(const struct counts *counts) {
    return (double)counts->divergent_branches;
}

static double serial_passes(const struct counts *counts) {
    return (double)(counts->constant.extra_passes + counts->global_atomic.extra_passes +
                    counts->shared_atomic.extra_passes);
}

const struct line_column line_columns[LINE_COLUMNS] = {
    {"instructions", "instr.", counts_instructions},
    {"flops", "FLOPs", flops},
    {"sectors", "sectors", counts_sectors},
    {"conflicts", "conflicts", counts_bank_conflicts},
    {"divergent_branches", "diverged", divergent_branches},
    {"serial_passes", "serialised", serial_passes},
};
