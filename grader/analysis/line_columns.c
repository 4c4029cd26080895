#include "grader/analysis/line_columns.h"

#include "grader/analysis/launch.h"

static double divergent_branches(const struct counts *counts) {
    return (double)counts->divergent_branches;
}

static double serial_passes(const struct counts *counts) {
    return (double)(counts->constant.extra_passes + counts->global_atomic.extra_passes +
                    counts->shared_atomic.extra_passes);
}

const struct line_column line_columns[LINE_COLUMNS] = {
    {"instructions", "instr.", counts_instructions},
    {"flops", "FLOPs", counts_flops},
    {"sectors", "sectors", counts_sectors},
    {"conflicts", "conflicts", counts_bank_conflicts},
    {"divergent_branches", "diverged", divergent_branches},
    {"serial_passes", "serialised", serial_passes},
};
