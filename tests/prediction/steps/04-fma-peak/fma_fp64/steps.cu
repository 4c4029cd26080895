// Follows the handout of lab 04 in fp64. Step 1 launches a thread for each element, and step 2
// unrolls the loop 64 times.
// variant: STEP=1
// variant: STEP=2
#include <stddef.h>

constexpr int THREADS = 32;

// A thread owns one element. The starter's outer loop remains, and makes one trip.
__global__ void iterate(double *y, const double *x, double c, int steps, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS + threadIdx.x;
    const size_t grid_threads = (size_t)gridDim.x * THREADS;

    for (size_t i = first; i < n; i += grid_threads) {
        double v = x[i];
#if STEP >= 2
#pragma unroll 64
#endif
        for (int step = 0; step < steps; step++)
            v = fma(v, v, c);
        y[i] = v;
    }
}

extern "C" void fma_fp64(double *y, const double *x, double c, int steps, size_t n) {
    iterate<<<(n + THREADS - 1) / THREADS, THREADS>>>(y, x, c, steps, n);
}
