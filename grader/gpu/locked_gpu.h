// Prepares a GPU for timing: finds it, locks it, checks that it is idle, and opens it with its
// timing rig.
#ifndef GRADER_GPU_LOCKED_GPU_H
#define GRADER_GPU_LOCKED_GPU_H

#include "grader/gpu/rig.h"
#include "grader/gpu/sensors.h"
#include "grader/toolchain/program.h"

#define RIG_SOURCE "grader/gpu/support.cu"

// Reads the GPU's facts, and checks that this nvcc and this driver both support the card. The error
// says why there is no GPU to use.
bool gpu_find(struct gpu_facts *out, const struct toolchain *toolchain, GError **error);

// Takes the GPU's lock, and fails if another program keeps the GPU busy. Returns the lock's file
// descriptor, or -1.
int gpu_take(const struct gpu_facts *facts, GError **error);

struct locked_gpu {
    struct device *device;
    struct rig *rig;
    struct sensors *sensors;
    struct program *support;
    int lock;
};

// Locks and opens the GPU, and fails if another program keeps it busy. Call this in a worker
// (process/isolate.h), since a kernel that hangs ends only with its process. After a failure there
// is nothing to close.
bool locked_gpu_open(struct locked_gpu *out, const struct gpu_facts *facts,
                     const struct toolchain *toolchain, GError **error);
void locked_gpu_close(struct locked_gpu *gpu);

// Fails if another program keeps the GPU busy now. Our own work must have ended.
bool locked_gpu_check_idle(const struct locked_gpu *gpu, GError **error);

#endif
