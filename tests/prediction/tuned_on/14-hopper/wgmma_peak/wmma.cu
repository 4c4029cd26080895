// A warp owns 16 rows and TILES x 16 columns of c, and uses WMMA in place of wgmma.
// variant: TILES=1
// variant: TILES=4
#include <cuda_fp16.h>
#include <mma.h>

#ifndef TILES
#define TILES 1
#endif

using namespace nvcuda::wmma;

constexpr int N = 256, K = 64;

__global__ void product_kernel(float *c, const __half *a, const __half *b, int steps) {
    const size_t row = 64 * blockIdx.x + threadIdx.x / 32 * 16, left = blockIdx.y * 16 * TILES;
    fragment<matrix_a, 16, 16, 16, __half, row_major> a_parts[K / 16];
    fragment<matrix_b, 16, 16, 16, __half, col_major> b_parts[K / 16][TILES];
    fragment<accumulator, 16, 16, 16, float> sums[TILES];
    for (auto &sum : sums)
        fill_fragment(sum, 0.0f);
    for (int i = 0; i < K / 16; i++) {
        load_matrix_sync(a_parts[i], &a[row * K + 16 * i], K);
        for (int tile = 0; tile < TILES; tile++)
            load_matrix_sync(b_parts[i][tile], &b[(left + 16 * tile) * K + 16 * i], K);
    }
    for (int step = 0; step < steps; step++)
        for (int i = 0; i < K / 16; i++)
            for (int tile = 0; tile < TILES; tile++)
                mma_sync(sums[tile], a_parts[i], b_parts[i][tile], sums[tile]);
    for (int tile = 0; tile < TILES; tile++)
        store_matrix_sync(&c[row * N + left + 16 * tile], sums[tile], N, mem_row_major);
}

extern "C" void wgmma_peak(float *c, const __half *a, const __half *b, int m, int steps) {
    product_kernel<<<dim3(m / 64, N / (16 * TILES)), 128>>>(c, a, b, steps);
}
