// The FMA peak of the card in this machine.
#ifndef KERNELS_SUPPORT_FMA_PEAK_CUH
#define KERNELS_SUPPORT_FMA_PEAK_CUH

#include "kernels/support/timing.cuh"

// FMA results per clock per SM.
struct fma_rates {
    int capability;
    int fp16, fp32, fp64;
};

// NAN for an unknown compute capability: its peak is not guessed.
inline double fma_peak_gflops(size_t element_bytes, double clock_ghz) {
    static const fma_rates known[] = {
        {75, 128, 64, 2},   {80, 256, 64, 32},   {86, 128, 128, 2},  {89, 128, 128, 2},
        {90, 256, 128, 64}, {100, 128, 128, 64}, {120, 128, 128, 2},
    };
    for (const fma_rates &rates : known) {
        if (rates.capability != capability())
            continue;
        const int rate = element_bytes == 2   ? rates.fp16
                         : element_bytes == 4 ? rates.fp32
                                              : rates.fp64;
        return 2.0 * rate * card().multiProcessorCount * clock_ghz;
    }
    return NAN;
}

// Ends a line of CSV with the columns gflops, clock_mhz and percent_of_peak.
inline void print_share_of_peak(double flops, size_t element_bytes, clocked_time run) {
    const double gflops = billions_per_second(flops, run.time_ms);
    printf("%.0f,%.0f,%.1f\n", gflops, run.clock_ghz * 1000,
           100 * gflops / fma_peak_gflops(element_bytes, run.clock_ghz));
}

#endif
