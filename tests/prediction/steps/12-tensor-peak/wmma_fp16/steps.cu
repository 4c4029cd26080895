// Follows the handout of lab 12. Its one step moves the products to WMMA. Only the last hint asks
// for unrolling, so the loop is left to the compiler.
// variant: STEP=1
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;

constexpr int N = 32, K = 16;
constexpr int WARPS = 4;

// A warp owns 16 rows of c, as two tiles of 16 x 16.
__global__ void wmma_fp16_kernel(float *c, const __half *a, const __half *b, int m, int steps) {
    const size_t row = 16 * (blockIdx.x * WARPS + threadIdx.x / 32);
    if (row >= (size_t)m)
        return;
    fragment<matrix_a, 16, 16, 16, __half, row_major> a_part;
    fragment<matrix_b, 16, 16, 16, __half, col_major> b_parts[2];
    fragment<accumulator, 16, 16, 16, float> sums[2];

    load_matrix_sync(a_part, &a[row * K], K);
    for (int j = 0; j < 2; j++) {
        load_matrix_sync(b_parts[j], &b[16 * j * K], K);
        fill_fragment(sums[j], 0.0f);
    }
    for (int step = 0; step < steps; step++)
        for (int j = 0; j < 2; j++)
            mma_sync(sums[j], a_part, b_parts[j], sums[j]);
    for (int j = 0; j < 2; j++)
        store_matrix_sync(&c[row * N + 16 * j], sums[j], N, mem_row_major);
}

extern "C" void wmma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    wmma_fp16_kernel<<<(m / 16 + WARPS - 1) / WARPS, 32 * WARPS>>>(c, a, b, m, steps);
}
