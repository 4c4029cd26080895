// Follows the handout of lab 04 in fp16. Step 1 launches a thread for each pair of elements, step 2
// unrolls the loop 64 times, and step 3 makes the pair of c on the host.
// variant: STEP=1
// variant: STEP=2
// variant: STEP=3
#include <cuda_fp16.h>
#include <stddef.h>

constexpr int THREADS = 128;

// A thread owns two neighbouring elements, or the last one alone if n is odd.
#if STEP >= 3
__global__ void iterate(__half *y, const __half *x, __half2 c_pair, int steps, size_t n) {
#else
__global__ void iterate(__half *y, const __half *x, float c, int steps, size_t n) {
    const __half2 c_pair = __float2half2_rn(c);
#endif
    const size_t i = 2 * ((size_t)blockIdx.x * THREADS + threadIdx.x);
    if (i >= n)
        return;
    const bool has_partner = i + 1 < n;
    __half2 v = has_partner ? *(const __half2 *)&x[i] : __half2half2(x[i]);
#if STEP >= 2
#pragma unroll 64
#endif
    for (int step = 0; step < steps; step++)
        v = __hfma2(v, v, c_pair);
    if (has_partner)
        *(__half2 *)&y[i] = v;
    else
        y[i] = __low2half(v);
}

extern "C" void fma_fp16(__half *y, const __half *x, float c, int steps, size_t n) {
    const size_t pairs = (n + 1) / 2;
    const size_t blocks = (pairs + THREADS - 1) / THREADS;
#if STEP >= 3
    iterate<<<blocks, THREADS>>>(y, x, __float2half2_rn(c), steps, n);
#else
    iterate<<<blocks, THREADS>>>(y, x, c, steps, n);
#endif
}
