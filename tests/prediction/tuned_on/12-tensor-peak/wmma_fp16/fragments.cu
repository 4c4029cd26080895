// A warp owns 16 rows of c as two WMMA tiles. With RELOAD it loads its fragments again at every
// step.
// variant: WARPS=1 RELOAD=0
// variant: WARPS=16 RELOAD=0
// variant: WARPS=4 RELOAD=1
#include <cuda_fp16.h>
#include <mma.h>

#ifndef WARPS
#define WARPS 1
#endif
#ifndef RELOAD
#define RELOAD 0
#endif

using namespace nvcuda::wmma;

constexpr int N = 32, K = 16;
constexpr int TILES = N / 16; // independent chains of products in a warp

__global__ void wmma_fp16_kernel(float *c, const __half *a, const __half *b, int m, int steps) {
    const size_t row = 16 * (blockIdx.x * WARPS + threadIdx.x / 32);
    if (row >= (size_t)m)
        return; // the whole warp leaves, or none of it

    fragment<matrix_a, 16, 16, K, __half, row_major> a_part;
    // A row of b is a column of transpose(b).
    fragment<matrix_b, 16, 16, K, __half, col_major> b_parts[TILES];
    fragment<accumulator, 16, 16, K, float> sums[TILES];
    load_matrix_sync(a_part, &a[row * K], K);
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        load_matrix_sync(b_parts[tile], &b[16 * tile * K], K);
        fill_fragment(sums[tile], 0.0f);
    }

    for (int step = 0; step < steps; step++) {
        if (RELOAD) {
            load_matrix_sync(a_part, &a[row * K], K);
            for (int tile = 0; tile < TILES; tile++)
                load_matrix_sync(b_parts[tile], &b[16 * tile * K], K);
        }
#pragma unroll
        for (int tile = 0; tile < TILES; tile++)
            mma_sync(sums[tile], a_part, b_parts[tile], sums[tile]);
    }

#pragma unroll
    for (int tile = 0; tile < TILES; tile++)
        store_matrix_sync(&c[row * N + 16 * tile], sums[tile], N, mem_row_major);
}

extern "C" void wmma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    const int blocks = (m / 16 + WARPS - 1) / WARPS;
    wmma_fp16_kernel<<<blocks, 32 * WARPS>>>(c, a, b, m, steps);
}
