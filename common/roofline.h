// The roofline model: work cannot finish before its arithmetic does, nor before its bytes arrive.
#ifndef COMMON_ROOFLINE_H
#define COMMON_ROOFLINE_H

#include "common/card.h"

struct work {
    double flops[PRECISION_COUNT];
    double tensor_flops;
    double bytes;          // to and from DRAM
    double tensor_speedup; // from card_tensor_speedup; 0 prices tensor_flops at the fp16 peak
};

// The least time that a piece of work needs for its arithmetic, and for its memory traffic. A unit
// whose rate is unknown adds no time.
struct roofline {
    double compute_s; // on the busiest arithmetic unit, since the units work in parallel
    double memory_s;
    const char *compute_unit; // "fp16", "fp32", "fp64" or "tensor"; NULL with no arithmetic
    double compute_peak_flops;
};

struct roofline roofline_of(const struct card *card, const struct work *work, double clock_mhz);
// Returns the least time for the whole work: the longer of compute_s and memory_s.
double roofline_seconds(const struct roofline *roofline);
double work_flops(const struct work *work);

#endif
