#include "grader/analysis/model.h"

#include <math.h>

static const double launch_overhead_s = 3e-6;

double model_seconds(const struct card *card, double cycles) {
    return cycles / (card->sm_count * card->clock_mhz * 1e6);
}

// Conversions run at a quarter of the fp64 rate on cards with fast fp64, and at the full fp64 rate
// on cards with slow fp64.
double model_fp64_cycles(const struct card *card, const struct counts *counts) {
    const double lanes = fmax(card->fmas_per_clock[PRECISION_FP64], 2);
    return (double)counts->instructions[CLASS_FP64] * WARP_SIZE / lanes +
           (double)(counts->widenings + counts->narrowings) / fmin(lanes, 16);
}

static double memory_path_cycles(const struct counts *counts) {
    const double passes = counts_shared_requests(counts) + counts_bank_conflicts(counts) +
                          (double)counts->constant.extra_passes;
    const double atomic_passes =
        (double)(counts->shared_atomic.requests + counts->shared_atomic.extra_passes);
    return counts_sectors(counts) * CYCLES_PER_SECTOR + passes * CYCLES_PER_PASS +
           atomic_passes * CYCLES_PER_ATOMIC_PASS +
           (double)counts->local_bytes * CYCLES_PER_LOCAL_BYTE;
}

double model_busy_cycles(const struct card *card, const struct launch_counts *launch) {
    const struct counts *counts = &launch->total;
    const double issue = counts_instructions(counts) * CYCLES_PER_INSTRUCTION;
    const double tensor = (double)counts->tensor_flops / fmax(card->tensor_flops_per_clock, 1024);
    return fmax(fmax(issue, tensor),
                fmax(model_fp64_cycles(card, counts), memory_path_cycles(counts)));
}

double model_resident_threads(const struct card *card, const struct launch_counts *launch) {
    const double room = MAX(launch->occupancy.blocks, 1) * dimensions_size(launch->block);
    return fmin(room, launch_threads(launch) / card->sm_count);
}

double model_idle_factor(const struct card *card, const struct launch_counts *launch) {
    const double chains =
        fmax(launch->independent_chains, 1) * model_resident_threads(card, launch);
    return fmax(1, CHAINS_TO_FILL_AN_SM / chains);
}

double model_slowdown(const struct card *card, const struct launch_counts *launch) {
    return fmax(model_idle_factor(card, launch), card->sm_count / dimensions_size(launch->grid));
}

double model_launch_seconds(const struct card *card, const struct launch_counts *launch) {
    const struct work work = launch_work(launch);
    const struct roofline roofs = roofline_of(card, &work, card->clock_mhz);
    const double busy_s =
        model_seconds(card, model_busy_cycles(card, launch) * model_slowdown(card, launch));
    const double atomics_s = (double)launch->busiest_atomic_updates / (card->clock_mhz * 1e6);
    return launch_overhead_s + fmax(roofline_seconds(&roofs), fmax(busy_s, atomics_s));
}
