// c = steps * a * transpose(b) by mma.sync in fp16, as `steps` products that add up.
// a is m x 16, b is 32 x 16 and c is m x 32, all row-major. m is a multiple of 16.
//
// A warp owns 16 rows of c, as four tiles of 16 x 8. Lane 4 * g + t holds words t and t + 4 of
// rows g and g + 8 of a, and the same words of row g of each tile of b.
#include <cuda_fp16.h>

constexpr int N = 32, K = 16;
constexpr int TILES = N / 8; // independent chains of products in a warp
constexpr int WARPS = 4;     // one for each of an SM's tensor cores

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

    float sums[TILES][4] = {};
#pragma unroll 16
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (int tile = 0; tile < TILES; tile++)
            mma(sums[tile], a_part, b_parts[tile]);
    }

    // Of each tile, the lane has columns 2t and 2t + 1: first in row g, then in row g + 8.
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        float *to = &c[(row + g) * N + 8 * tile + 2 * t];
        *(float2 *)to = make_float2(sums[tile][0], sums[tile][1]);
        *(float2 *)(to + 8 * N) = make_float2(sums[tile][2], sums[tile][3]);
    }
}

extern "C" void mma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    const int blocks = (m / 16 + WARPS - 1) / WARPS;
    mma_fp16_kernel<<<blocks, 32 * WARPS>>>(c, a, b, m, steps);
}
