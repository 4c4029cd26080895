// Defines the parameters of the grader's own kernels, in support.cu. Each kernel takes one struct.
#ifndef GRADER_GPU_SUPPORT_H
#define GRADER_GPU_SUPPORT_H

#include "common/number.h"
#include "common/random.h"

enum { SUPPORT_THREADS = 256, SUPPORT_MOST_SMS = 1024 };

struct differences {
    unsigned long long count;
    unsigned long long first; // the index of the first difference; all bits set if there is none
};

struct array_job {
    uint64_t array;
    uint64_t count;
    enum precision precision;
    struct random_stream values; // for generate and compare_with_stream
    uint64_t other;              // for compare_arrays
    double absolute,
        relative;         // the tolerance of a comparison; `relative` is a share of `array`'s value
    uint64_t differences; // the address of the struct differences that a comparison fills
};

struct gate_job {
    uint64_t flag; // a uint32_t in host memory; the gate opens when it equals `ticket`
    uint32_t ticket;
    uint32_t limit_us;
};

// An SM's cycle counter and the GPU's timer, at one moment.
struct stamp {
    uint64_t cycles;
    uint64_t time_ns;
};

#endif
