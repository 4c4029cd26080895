// A warp owns a single WMMA tile of 8 x 32, so it has one chain of products.
// variant: WARPS=8
// variant: WARPS=1
#include <cuda_fp16.h>
#include <mma.h>

#ifndef WARPS
#define WARPS 8
#endif

using namespace nvcuda::wmma;

__global__ void wmma_kernel(float *c, const __half *a, const __half *b, int m, int steps) {
    const int row = 8 * (blockIdx.x * WARPS + threadIdx.y);
    if (row >= m)
        return;
    fragment<matrix_a, 8, 32, 16, __half, row_major> a_part;
    fragment<matrix_b, 8, 32, 16, __half, col_major> b_part;
    fragment<accumulator, 8, 32, 16, float> sums;
    load_matrix_sync(a_part, a + (size_t)row * 16, 16);
    load_matrix_sync(b_part, b, 16);
    fill_fragment(sums, 0);
    for (int step = 0; step < steps; step++)
        mma_sync(sums, a_part, b_part, sums);
    store_matrix_sync(c + (size_t)row * 32, sums, 32, mem_row_major);
}

extern "C" void wmma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    wmma_kernel<<<(m / 8 - 1) / WARPS + 1, dim3(32, WARPS)>>>(c, a, b, m, steps);
}
