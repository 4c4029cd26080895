// Holds the state that the files of the gpu back end share.
#ifndef GRADER_GPU_STATE_H
#define GRADER_GPU_STATE_H

#include "grader/gpu/driver.h"
#include "grader/gpu/gpu.h"

struct gpu {
    struct device device;
    const struct driver *driver;
    int ordinal;
    enum device_status lost;
    GArray *released; // of device_address, for `finish` to free, since freeing waits for the GPU
    GPtrArray *owned; // its modules and kernels
};

// Checks a driver call's result, and returns the device's first failure, if any. Any failure marks
// the device as lost.
enum device_status gpu_check(struct gpu *gpu, int status);

// Makes a driver call, unless the device is lost: a call on a lost device could wait for ever.
#define GPU_CALL(gpu, name, ...)                                                                   \
    ((gpu)->lost ? (gpu)->lost : gpu_check((gpu), (gpu)->driver->name(__VA_ARGS__)))

#endif
