// A thread takes one half through the steps, so each instruction does half of what it could.
// variant: THREADS=256
#include <cuda_fp16.h>

#ifndef THREADS
#define THREADS 256
#endif

__global__ void iterate(__half *y, const __half *x, float c, int steps, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    const __half c_half = __float2half(c);
    __half v = x[i];
    for (int step = 0; step < steps; step++)
        v = __hfma(v, v, c_half);
    y[i] = v;
}

extern "C" void fma_fp16(__half *y, const __half *x, float c, int steps, size_t n) {
    iterate<<<(n + THREADS - 1) / THREADS, THREADS>>>(y, x, c, steps, n);
}
