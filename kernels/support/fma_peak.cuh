// The FMA peak of the card in this machine.
#ifndef KERNELS_SUPPORT_FMA_PEAK_CUH
#define KERNELS_SUPPORT_FMA_PEAK_CUH

#include "common/architectures.h"
#include "kernels/support/timing.cuh"

// NAN for an unknown compute capability: its peak is not guessed.
inline double fma_peak_gflops(size_t element_bytes, double clock_ghz) {
    const precision format = element_bytes == 2   ? PRECISION_FP16
                             : element_bytes == 4 ? PRECISION_FP32
                                                  : PRECISION_FP64;
    const int fmas = architecture_of(capability())->fmas_per_clock[format];
    return fmas ? 2.0 * fmas * card().multiProcessorCount * clock_ghz : NAN;
}

// Ends a line of CSV with the columns gflops, clock_mhz and percent_of_peak.
inline void print_share_of_peak(double flops, size_t element_bytes, clocked_time run) {
    const double gflops = billions_per_second(flops, run.time_ms);
    printf("%.0f,%.0f,%.1f\n", gflops, run.clock_ghz * 1000,
           100 * gflops / fma_peak_gflops(element_bytes, run.clock_ghz));
}

#endif
