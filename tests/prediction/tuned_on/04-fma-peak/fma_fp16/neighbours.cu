// Halves are loaded one at a time and packed into pairs, so an odd n needs no special case.
// variant: PAIRS=3 UNROLL=32
// variant: PAIRS=1 UNROLL=1
#include <cuda_fp16.h>

#ifndef PAIRS
#define PAIRS 3
#endif
#ifndef UNROLL
#define UNROLL 32
#endif

// A thread owns 2 * PAIRS neighbouring elements.
__global__ void iterate(__half *y, const __half *x, __half2 c, int steps, size_t n) {
    const size_t first = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) * 2 * PAIRS;
    constexpr int UNROLLED = UNROLL;
    __half2 v[PAIRS];
    for (int p = 0; p < PAIRS; p++)
        v[p] = __halves2half2(x[min(first + 2 * p, n - 1)], x[min(first + 2 * p + 1, n - 1)]);
#pragma unroll UNROLLED
    for (int step = 0; step < steps; step++)
        for (int p = 0; p < PAIRS; p++)
            v[p] = __hfma2(v[p], v[p], c);
    for (int p = 0; p < PAIRS; p++) {
        if (first + 2 * p < n)
            y[first + 2 * p] = __low2half(v[p]);
        if (first + 2 * p + 1 < n)
            y[first + 2 * p + 1] = __high2half(v[p]);
    }
}

extern "C" void fma_fp16(__half *y, const __half *x, float c, int steps, size_t n) {
    iterate<<<(n - 1) / (256 * PAIRS) + 1, 128>>>(y, x, __float2half2_rn(c), steps, n);
}
