// A warp owns 16 rows of c as four tiles, in a loop unrolled UNROLL times.
// variant: WARPS=1 UNROLL=1
// variant: WARPS=32 UNROLL=8
// Needs sm_80.

#ifndef WARPS
#define WARPS 1
#endif
#ifndef UNROLL
#define UNROLL 1
#endif

constexpr int UNROLLED = UNROLL; // a pragma does not expand macros
constexpr int N = 32, K = 8;
constexpr int TILES = N / 8; // independent chains of products in a warp

// sums (16 x 8) += a (16 x 8) * transpose(b (8 x 8)), each dealt out over the warp's lanes.
__device__ inline void mma(float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// The bits of the nearest TF32 value. The tensor core itself would cut the last 13 bits off.
__device__ inline unsigned rounded(float value) {
    unsigned bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return bits;
}

// Word number `word` of a row. It holds one value.
__device__ inline unsigned load_word(const float *matrix, size_t row, int word) {
    return rounded(matrix[row * K + word]);
}

__global__ void __launch_bounds__(32 * WARPS)
    mma_tf32_kernel(float *c, const float *a, const float *b, int m, int steps) {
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
#pragma unroll UNROLLED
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

extern "C" void mma_tf32(float *c, const float *a, const float *b, int m, int steps) {
    const int blocks = (m / 16 + WARPS - 1) / WARPS;
    mma_tf32_kernel<<<blocks, 32 * WARPS>>>(c, a, b, m, steps);
}
