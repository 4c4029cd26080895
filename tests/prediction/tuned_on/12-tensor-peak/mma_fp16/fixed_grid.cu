// The warps of a fixed grid stride over strips of 16 rows. Each works on CHAINS of a strip's four
// tiles at a time.
// variant: BLOCKS=132 WARPS=1 CHAINS=4
// variant: BLOCKS=132 WARPS=4 CHAINS=1
// variant: BLOCKS=132 WARPS=4 CHAINS=2
// variant: BLOCKS=100 WARPS=16 CHAINS=1
// variant: BLOCKS=528 WARPS=4 CHAINS=4
#include <cuda_fp16.h>

#ifndef BLOCKS
#define BLOCKS 132
#endif
#ifndef WARPS
#define WARPS 1
#endif
#ifndef CHAINS
#define CHAINS 4
#endif

constexpr int N = 32, K = 16;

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

// Word number `word` of a row. It holds two halves.
__device__ inline unsigned load_word(const __half *matrix, size_t row, int word) {
    return ((const unsigned *)&matrix[row * K])[word];
}

__global__ void mma_fp16_kernel(float *c, const __half *a, const __half *b, int m, int steps) {
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    for (int row = 16 * (blockIdx.x * WARPS + threadIdx.x / 32); row < m;
         row += 16 * BLOCKS * WARPS) {
        const unsigned a_part[4] = {load_word(a, row + g, t), load_word(a, row + g + 8, t),
                                    load_word(a, row + g, t + 4), load_word(a, row + g + 8, t + 4)};
        for (int left = 0; left < N; left += 8 * CHAINS) {
            unsigned b_parts[CHAINS][2];
            for (int tile = 0; tile < CHAINS; tile++)
                for (int side = 0; side < 2; side++)
                    b_parts[tile][side] = load_word(b, left + 8 * tile + g, t + 4 * side);
            float sums[CHAINS][4] = {};
            for (int step = 0; step < steps; step++)
                for (int tile = 0; tile < CHAINS; tile++)
                    mma(sums[tile], a_part, b_parts[tile]);
            for (int tile = 0; tile < CHAINS; tile++)
                for (int i = 0; i < 4; i++)
                    c[(row + g + i / 2 * 8) * N + left + 8 * tile + 2 * t + i % 2] = sums[tile][i];
        }
    }
}

extern "C" void mma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    mma_fp16_kernel<<<BLOCKS, 32 * WARPS>>>(c, a, b, m, steps);
}
