// A GPU made ready to measure on: found, locked, idle, open, and with its timing rig.
#ifndef GRADER_GPU_LOCKED_GPU_H
#define GRADER_GPU_LOCKED_GPU_H

#include "grader/gpu/rig.h"
#include "grader/gpu/sensors.h"
#include "grader/toolchain/program.h"

#define RIG_SOURCE "grader/gpu/support.cu"

// gpu_query, and also whether this nvcc and this driver can both serve the card. The error says
// why there is no GPU to use.
bool gpu_find(struct gpu_facts *out, const struct toolchain *toolchain, GError **error);

// gpu_lock, but it also fails if some other program keeps the GPU busy.
int gpu_take(const struct gpu_facts *facts, GError **error);

struct locked_gpu {
    struct device *device;
    struct rig *rig;
    struct sensors *sensors;
    struct program *support;
    int lock;
};

// Call it in a worker (isolate.h), since a kernel that hangs ends only with its process. It fails
// if another program keeps the GPU busy. After a failure there is nothing to close.
bool locked_gpu_open(struct locked_gpu *out, const struct gpu_facts *facts,
                     const struct toolchain *toolchain, GError **error);
void locked_gpu_close(struct locked_gpu *gpu);

#endif
