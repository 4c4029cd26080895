// The tap's list of the kernels that a program has registered with the CUDA runtime.
#ifndef GRADER_RUNTIME_TAP_KERNELS_H
#define GRADER_RUNTIME_TAP_KERNELS_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#include "grader/runtime/tap/tap.h"

// One compiled source file.
struct tap_unit {
    int index;
    // The host symbol that is registered for the device's TAP_TOTALS array in a counting run. NULL
    // in a timed run.
    uint64_t (*totals)[TAP_ROW_BYTES / sizeof(uint64_t)];
};

struct tap_kernel {
    struct tap_kernel *next;
    const void *function;
    const void *handle; // CUDA 13 launches by this instead of `function`
    const char *name;
    struct tap_unit unit;
};

// Returns the kernel whose `function` or `handle` is `address`, or NULL if the kernel is not the
// program's own.
const struct tap_kernel *tap_find_kernel(const void *address);

#endif
