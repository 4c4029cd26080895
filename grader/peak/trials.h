// Runs the trials that the time model's constants are worked out from. A trial is one kernel of
// kernels/probes/timings.cu, with one shape and one pattern of addresses.
#ifndef GRADER_PEAK_TRIALS_H
#define GRADER_PEAK_TRIALS_H

#include "grader/peak/probe.h"
#include "grader/peak/workload.h"

#define TRIALS_SOURCE "kernels/probes/timings.cu"

enum trial_name {
    // Chains. The unit of work is one warp's instruction.
    L1_WAIT,
    L1_LINES,
    SHARED_WAIT,
    SHARED_BUSY,
    CONSTANT_WAIT,
    CONSTANT_BUSY,
    SPECIAL_WAIT,
    SHUFFLE_BUSY,
    MATCH_BUSY,
    REDUCE_BUSY,
    SWAP_WAIT,
    SWAP_BUSY,
    // Sweeps. The unit is one run of neighbouring threads, which stays within a line.
    SM_READ_LINE,
    SM_WRITE_LINE,
    L2_READ_PART,
    L2_WRITE_LINE,
    L2_WRITE_SECTOR,
    L2_WRITE_PART,
    ADD_SPREAD,
    ADD_ONE_ADDRESS,
    ADD_ONE_LINE,
    DRAM_WRITE_LINE,
    DRAM_READ_ALTERNATE,
    DRAM_READ_SCATTERED,
    // Empty blocks. The unit is one block on each SM.
    BLOCKS_TOGETHER,
    LONE_WARP,
    LONE_FULL_BLOCK,
    // Loads that are timed one by one.
    L2_LOADS,
    DRAM_LOADS,
    TRIAL_COUNT,
};

struct trial {
    struct probe probe; // comes first, so that a method can find the trial of its probe
    uint32_t threads;
    uint32_t run_threads, stride_bytes; // as in struct probe_job
    bool is_alone; // a sweep has one block; an empty block has its SM to itself
    int least_capability;
};

extern const struct trial trials[TRIAL_COUNT];

struct trial_results {
    // The SM cycles and the seconds for a unit of work. They are 0 if the card cannot run the
    // trial.
    double cycles[TRIAL_COUNT], seconds[TRIAL_COUNT];
    uint32_t l2_load_cycles[TIMED_LOADS], dram_load_cycles[TIMED_LOADS];
};

// Runs every trial that the card can. Fails if an output is wrong, if a trial gets no time or no
// clock, or if another program has started to use the GPU.
bool trials_run(struct trial_results *out, const struct locked_gpu *gpu,
                const struct toolchain *toolchain, GError **error);

#endif
