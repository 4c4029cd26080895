// Each of BLOCKS blocks walks its own slab, and a thread packs two halves a block's width apart.
// variant: THREADS=512 BLOCKS=528
// variant: THREADS=256 BLOCKS=200
#include <cuda_fp16.h>

#ifndef THREADS
#define THREADS 512
#endif
#ifndef BLOCKS
#define BLOCKS 528
#endif

__global__ void iterate(__half *y, const __half *x, __half2 c, int steps, size_t slab, size_t n) {
    const size_t end = min(n, (blockIdx.x + 1) * slab);
    for (size_t i = blockIdx.x * slab + threadIdx.x; i < end; i += 2 * THREADS) {
        const bool has_partner = i + THREADS < end;
        __half2 v = __halves2half2(x[i], x[has_partner ? i + THREADS : i]);
#pragma unroll 32
        for (int step = 0; step < steps; step++)
            v = __hfma2(v, v, c);
        y[i] = __low2half(v);
        if (has_partner)
            y[i + THREADS] = __high2half(v);
    }
}

extern "C" void fma_fp16(__half *y, const __half *x, float c, int steps, size_t n) {
    iterate<<<BLOCKS, THREADS>>>(y, x, __float2half2_rn(c), steps, (n - 1) / BLOCKS + 1, n);
}
