// Declares the simulator, the back end that needs no GPU. It interprets PTX, and counts and checks
// as it goes. A launch has finished when `launch` returns. The simulator does not measure time.
#ifndef GRADER_SIM_SIM_H
#define GRADER_SIM_SIM_H

#include "grader/device/device.h"
#include "grader/sim/profile.h"

// The start of simulated device memory. No process maps anything here, so host code that
// dereferences a device pointer crashes.
#define SIM_MEMORY_BASE UINT64_C(0x200000000000)

// What a whole program can run out of.
enum sim_shortage { SHORTAGE_NONE, SHORTAGE_OF_TIME, SHORTAGE_OF_MEMORY };

// How far a long launch has come.
struct launch_progress {
    const struct ptx_kernel *kernel;
    uint64_t blocks_done, block_count;
    uint64_t instructions; // by warps; it starts from 0 again if the launch does
};

// Callbacks that report on launches. Each may be NULL, and all run on the thread that called
// `launch`.
struct sim_observer {
    void *context;
    // Sees a launch before it runs, and may call sim_sample. The launch is skipped unless this
    // returns true.
    bool (*launching)(void *context, struct device *device, const struct device_launch *request,
                      const struct ptx_kernel *kernel);
    void (*launched)(void *context, const struct launch_profile *profile);
    // Sees a fill, or a copy within the device, and the bytes that it reads and writes.
    void (*moved)(void *context, uint64_t read_bytes, uint64_t written_bytes);
    // Receives the output of device printf, in block order. A launch keeps only its first megabyte,
    // as CUDA does.
    void (*printed)(void *context, const char *text, size_t size_bytes);
    // Reports progress about ten times a second in a long launch, even while a single block runs.
    // Returning false ends the launch, with DEVICE_KIT_LIMIT unless it is in a whole program.
    bool (*progressed)(void *context, const struct launch_progress *progress);
    // Receives a hazard of an earlier launch, now that it is known to matter.
    void (*found)(void *context, const struct hazard *hazard);
    // Learns that a whole program's memory is incomplete from now on, so that no more launches run.
    void (*gave_up)(void *context, enum sim_shortage shortage);
};

// How much the simulator knows about global memory.
enum sim_memory {
    SIM_MEMORY_CHECKED, // every byte, and whether it has been written
    SIM_MEMORY_ZEROED,  // every byte; all of it starts as 0 and counts as written
    // Only the first SIM_FOLD_BYTES of each allocation, which the rest repeats. This takes almost
    // no memory at any size, but only samples can run. See also sim_leave_unfolded.
    SIM_MEMORY_FOLDED,
    // Checked up to SIM_KEPT_BYTES for each allocation. A larger one is folded if it is an input,
    // and otherwise unknown. Only the runs of partial.h can use it.
    SIM_MEMORY_PARTIAL,
};

// SIM_KEPT_BYTES has room for temporary memory that holds a status for each block of a huge grid.
enum { SIM_FOLD_BYTES = 1 << 20, SIM_KEPT_BYTES = 8 << 20 };

struct sim_options {
    struct card card;
    int threads;                 // host threads that run blocks
    uint64_t memory_limit_bytes; // for all allocations together
    struct sim_observer observer;
    enum sim_memory memory;
};

struct device *sim_open(const struct sim_options *options);

// Limits all later launches together to this many warp instructions; 0 means no limit. A launch
// that passes the limit ends with DEVICE_TIMEOUT. Unlike a time limit, a count gives the same
// verdict on a busy machine.
void sim_set_budget(struct device *device, uint64_t instructions);

// Lets the later allocations of a SIM_MEMORY_FOLDED device keep all their bytes, up to this many in
// all. Two flags in a folded allocation could be the same word.
void sim_leave_unfolded(struct device *device, uint64_t size_bytes);

// Says that the simulator runs a whole program. That has a history (history.h), and goes on with
// incomplete memory after a launch that is skipped or stopped, or an allocation that does not fit.
void sim_run_whole_program(struct device *device);

// How the clocks that kernels read run. Without one, they go on from the last launch, and each
// instruction takes its whole latency.
struct clock_pace {
    double start_cycles;
    double instruction_cycles; // for each instruction of a warp
    uint64_t wave_blocks;      // how many blocks start together
    double wave_cycles;        // from the start of one wave to the next
};

// Sets the pace of the launch that an observer's `launching` is seeing.
void sim_set_pace(struct device *device, struct clock_pace pace);

// Gives the simulator the memory for MEMORY_SHARED_WITH_HOST allocations and __managed__ variables.
// The memory is at `bytes` in this process, and at `address` in the program's host half. All of it
// always counts as written. Call this before `load`.
void sim_share_memory(struct device *device, void *bytes, device_address address,
                      size_t size_bytes);

#endif
