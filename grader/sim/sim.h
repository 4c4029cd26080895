// Declares the simulator, the back end that needs no GPU. It interprets PTX, and counts and checks
// as it goes. A launch has finished when `launch` returns. The simulator does not measure time.
#ifndef GRADER_SIM_SIM_H
#define GRADER_SIM_SIM_H

#include "grader/device/device.h"
#include "grader/sim/profile.h"

// The start of simulated device memory. No process maps anything here, so host code that
// dereferences a device pointer crashes.
#define SIM_MEMORY_BASE UINT64_C(0x200000000000)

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
    // Returning false ends the launch with DEVICE_KIT_LIMIT.
    bool (*progressed)(void *context, const struct ptx_kernel *kernel, uint64_t blocks_done,
                       uint64_t block_count);
};

// How much the simulator knows about global memory.
enum sim_memory {
    SIM_MEMORY_CHECKED, // every byte, and whether it has been written
    SIM_MEMORY_ZEROED,  // every byte; all of it starts as 0 and counts as written
    // Only the first SIM_FOLD_BYTES of each allocation, which the rest repeats. This takes almost
    // no memory at any size, but only samples can run.
    SIM_MEMORY_FOLDED,
    // Checked up to SIM_FOLD_BYTES for each allocation. A larger one is folded if it is an input,
    // and otherwise unknown. Only the runs of partial.h can use it.
    SIM_MEMORY_PARTIAL,
};

enum { SIM_FOLD_BYTES = 1 << 20 };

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

// Gives the simulator the memory for MEMORY_SHARED_WITH_HOST allocations and __managed__ variables.
// The memory is at `bytes` in this process, and at `address` in the program's host half. All of it
// always counts as written. Call this before `load`.
void sim_share_memory(struct device *device, void *bytes, device_address address,
                      size_t size_bytes);

#endif
