// The problem of the tensor-core labs, and the peak of the tensor cores in this machine.
#ifndef KERNELS_SUPPORT_TENSOR_PROBLEMS_CUH
#define KERNELS_SUPPORT_TENSOR_PROBLEMS_CUH

#include "common/architectures.h"
#include "kernels/support/problems.cuh"
#include "kernels/support/timing.cuh"

// out (rows x cols) = steps * a * transpose(b). Every sum is exact while steps * k <= 65,536.
template <typename T, typename Sum = float> struct product_problem {
    int rows, cols, k, steps = 1;
    size_t n = (size_t)rows * cols;
    T *a = new_input<T>((size_t)rows * k, 15, 1);
    T *b = new_input<T>((size_t)cols * k, 15, 1);
    Sum *out = new_output<Sum>(n);
    double flops = 2.0 * n * k * steps;

    __device__ Sum expected(size_t i) const {
        float sum = 0;
        for (int j = 0; j < k; j++)
            sum += (float)a[i / cols * k + j] * (float)b[i % cols * k + j];
        return (Sum)(sum * steps);
    }
};

// Dense, with sums of 32 bits, for which a GeForce card has half of this unless they are integers.
// NAN for an unknown compute capability: its peak is not guessed.
inline double tensor_peak_gflops(size_t input_bytes, double clock_ghz) {
    const int fp16_flops = architecture_of(capability())->tensor_flops_per_clock;
    return fp16_flops ? 2.0 / input_bytes * fp16_flops * card().multiProcessorCount * clock_ghz
                      : NAN;
}

// Ends a line of CSV with the columns tflops, clock_mhz and percent_of_peak, for fp16.
inline void print_share_of_tensor_peak(double flops, clocked_time run) {
    const double gflops = billions_per_second(flops, run.time_ms);
    printf("%.1f,%.0f,%.1f\n", gflops / 1000, run.clock_ghz * 1000,
           100 * gflops / tensor_peak_gflops(sizeof(__half), run.clock_ghz));
}

#endif
