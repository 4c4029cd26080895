// A warp owns STRIPS tiles above one another, and four warps side by side cover the rows of c.
// variant: STRIPS=8
// variant: STRIPS=1
#include <cuda_fp16.h>

#ifndef STRIPS
#define STRIPS 8
#endif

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

__global__ void mma_kernel(float *c, const unsigned *a, const unsigned *b, int m, int steps) {
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4, left = threadIdx.x / 32 * 8;
    const int top = blockIdx.x * 16 * STRIPS + g;
    const unsigned b_part[2] = {b[(left + g) * 8 + t], b[(left + g) * 8 + t + 4]};
    unsigned a_parts[STRIPS][4];
    for (int s = 0; s < STRIPS; s++)
        for (int i = 0; i < 4; i++)
            a_parts[s][i] =
                top + 16 * s < m ? a[(size_t)(top + 16 * s + i % 2 * 8) * 8 + t + i / 2 * 4] : 0;
    float sums[STRIPS][4] = {};
#pragma unroll 4
    for (int step = 0; step < steps; step++)
#pragma unroll
        for (int s = 0; s < STRIPS; s++)
            mma(sums[s], a_parts[s], b_part);
    for (int s = 0; s < STRIPS; s++)
        for (int i = 0; i < 4; i++)
            if (top + 16 * s < m)
                c[(size_t)(top + 16 * s + i / 2 * 8) * 32 + left + 2 * t + i % 2] = sums[s][i];
}

extern "C" void mma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    mma_kernel<<<(m / 16 - 1) / STRIPS + 1, 128>>>(c, (const unsigned *)a, (const unsigned *)b, m,
                                                   steps);
}
