// A thread has CHAINS pairs of halves. The constant is paired on the host, or else in the kernel.
// variant: CHAINS=4 ON_HOST=0 UNROLL=32
// variant: CHAINS=1 ON_HOST=1 UNROLL=4
// variant: CHAINS=2 ON_HOST=1 UNROLL=64
#include <cuda_fp16.h>

#ifndef CHAINS
#define CHAINS 4
#endif
#ifndef ON_HOST
#define ON_HOST 0
#endif
#ifndef UNROLL
#define UNROLL 32
#endif

constexpr int UNROLLED = UNROLL; // a pragma does not expand macros
constexpr int THREADS = 256;
constexpr int TILE = THREADS * CHAINS * 2;

// Elements i and i + 1, for an even i. When n is odd, the last element has no partner.
__device__ __half2 load_pair(const __half *x, size_t i, size_t n) {
    if (i + 1 < n)
        return *(const __half2 *)&x[i];
    return __half2half2(i < n ? x[i] : __float2half(0.0f));
}

__device__ void store_pair(__half *y, size_t i, size_t n, __half2 pair) {
    if (i + 1 < n)
        *(__half2 *)&y[i] = pair;
    else if (i < n)
        y[i] = __low2half(pair);
}

// A block owns TILE consecutive elements. A thread owns CHAINS pairs of them, THREADS pairs apart,
// so that the threads of a warp load and store neighbours.
__global__ void iterate(__half *y, const __half *x, float c, __half2 paired, int steps, size_t n) {
    const __half2 c_pair = ON_HOST ? paired : __float2half2_rn(c);
    const size_t first = (size_t)blockIdx.x * TILE + 2 * threadIdx.x;

    __half2 v[CHAINS];
#pragma unroll
    for (int chain = 0; chain < CHAINS; chain++)
        v[chain] = load_pair(x, first + chain * 2 * THREADS, n);

#pragma unroll UNROLLED
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (int chain = 0; chain < CHAINS; chain++)
            v[chain] = __hfma2(v[chain], v[chain], c_pair);
    }

#pragma unroll
    for (int chain = 0; chain < CHAINS; chain++)
        store_pair(y, first + chain * 2 * THREADS, n, v[chain]);
}

extern "C" void fma_fp16(__half *y, const __half *x, float c, int steps, size_t n) {
    iterate<<<(n + TILE - 1) / TILE, THREADS>>>(y, x, c, __float2half2_rn(c), steps, n);
}
