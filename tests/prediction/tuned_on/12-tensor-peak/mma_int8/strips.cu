// A warp owns 16 rows of c as four tiles, in a loop unrolled UNROLL times.
// variant: WARPS=2 UNROLL=1
// variant: WARPS=8 UNROLL=4
#include <stdint.h>

#ifndef WARPS
#define WARPS 2
#endif
#ifndef UNROLL
#define UNROLL 1
#endif

constexpr int UNROLLED = UNROLL; // a pragma does not expand macros
constexpr int N = 32, K = 32;
constexpr int TILES = N / 8; // independent chains of products in a warp

// sums (16 x 8) += a (16 x 32) * transpose(b (8 x 32)), each dealt out over the warp's lanes.
__device__ inline void mma(int (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else // sm_75 takes the same registers, one quarter of a at a time.
#pragma unroll
    for (int i = 0; i < 4; i++)
        asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32"
                     " {%0, %1}, {%2}, {%3}, {%0, %1};"
                     : "+r"(sums[i % 2 * 2]), "+r"(sums[i % 2 * 2 + 1])
                     : "r"(a[i]), "r"(b[i / 2]));
#endif
}

// Word number `word` of a row. It holds four values.
__device__ inline unsigned load_word(const int8_t *matrix, size_t row, int word) {
    return ((const unsigned *)&matrix[row * K])[word];
}

__global__ void mma_int8_kernel(int *c, const int8_t *a, const int8_t *b, int m, int steps) {
    const size_t row = 16 * (blockIdx.x * WARPS + threadIdx.x / 32);
    if (row >= (size_t)m)
        return; // the whole warp leaves, or none of it
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;

    const unsigned a_part[4] = {load_word(a, row + g, t), load_word(a, row + g + 8, t),
                                load_word(a, row + g, t + 4), load_word(a, row + g + 8, t + 4)};
    unsigned b_parts[TILES][2];
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        b_parts[tile][0] = load_word(b, 8 * tile + g, t);
        b_parts[tile][1] = load_word(b, 8 * tile + g, t + 4);
    }

    int sums[TILES][4] = {};
#pragma unroll UNROLLED
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (int tile = 0; tile < TILES; tile++)
            mma(sums[tile], a_part, b_parts[tile]);
    }

    // Of each tile, the lane has columns 2t and 2t + 1: first in row g, then in row g + 8.
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        int *to = &c[(row + g) * N + 8 * tile + 2 * t];
        *(int2 *)to = make_int2(sums[tile][0], sums[tile][1]);
        *(int2 *)(to + 8 * N) = make_int2(sums[tile][2], sums[tile][3]);
    }
}

extern "C" void mma_int8(int *c, const int8_t *a, const int8_t *b, int m, int steps) {
    const int blocks = (m / 16 + WARPS - 1) / WARPS;
    mma_int8_kernel<<<blocks, 32 * WARPS>>>(c, a, b, m, steps);
}
