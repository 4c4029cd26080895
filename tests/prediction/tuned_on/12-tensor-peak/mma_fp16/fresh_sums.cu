// A warp starts each BATCH of steps from zero, and adds the result to its totals afterwards.
// variant: BATCH=64 WARPS=4
// variant: BATCH=2 WARPS=8

#ifndef BATCH
#define BATCH 64
#endif
#ifndef WARPS
#define WARPS 4
#endif

#include <cuda_fp16.h>

// sums (16 x 8) += a (16 x 16) * transpose(b (8 x 16)), each dealt out over the warp's lanes.
__device__ inline void mma(float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else // sm_75 takes the same registers, half of the depth at a time.
#pragma unroll
    for (int i = 0; i < 2; i++)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
                     " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
#endif
}

__global__ void mma_fp16_kernel(float *c, const unsigned *a, const unsigned *b, int m, int steps) {
    const size_t top = 16 * ((size_t)blockIdx.x * WARPS + threadIdx.x / 32);
    if (top >= (size_t)m)
        return;
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    const unsigned *corner = a + (top + g) * 8 + t;
    const unsigned a_part[4] = {corner[0], corner[64], corner[4], corner[68]};
    unsigned b_parts[4][2];
    for (int tile = 0; tile < 4; tile++)
        for (int i = 0; i < 2; i++)
            b_parts[tile][i] = b[(8 * tile + g) * 8 + t + 4 * i];
    float totals[4][4] = {};
    for (int first = 0; first < steps; first += BATCH) {
        float sums[4][4] = {};
        for (int step = first; step < min(first + BATCH, steps); step++)
            for (int tile = 0; tile < 4; tile++)
                mma(sums[tile], a_part, b_parts[tile]);
        for (int tile = 0; tile < 4; tile++)
            for (int i = 0; i < 4; i++)
                totals[tile][i] += sums[tile][i];
    }
    for (int tile = 0; tile < 4; tile++)
        for (int i = 0; i < 4; i++)
            c[(top + g + i / 2 * 8) * 32 + 8 * tile + 2 * t + i % 2] = totals[tile][i];
}

extern "C" void mma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    mma_fp16_kernel<<<(m / 16 + WARPS - 1) / WARPS, 32 * WARPS>>>(c, (const unsigned *)a,
                                                                  (const unsigned *)b, m, steps);
}
