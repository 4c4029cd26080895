// The kernels that a program has registered with the runtime, as the tap knows them.
#ifndef GRADER_RUNTIME_TAP_KERNELS_H
#define GRADER_RUNTIME_TAP_KERNELS_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#include "grader/runtime/tap/tap.h"

struct tap_unit {
    int index;
    // In a counting run the runtime knows the device's array by this one's address. Otherwise NULL.
    uint64_t (*totals)[TAP_ROW_BYTES / sizeof(uint64_t)];
};

struct tap_kernel {
    struct tap_kernel *next;
    const void *function;
    const void *handle; // what CUDA 13 launches it by
    const char *name;
    struct tap_unit unit;
};

// By either of its addresses. NULL for a kernel that is not the program's own.
const struct tap_kernel *tap_find_kernel(const void *address);

#endif
