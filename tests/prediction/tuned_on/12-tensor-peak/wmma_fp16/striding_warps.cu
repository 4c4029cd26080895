// A fixed grid of warps strides over the rows, and keeps the fragments of b throughout.
// variant: WARPS=8 BLOCKS=1024
// variant: WARPS=1 BLOCKS=264

#ifndef WARPS
#define WARPS 8
#endif
#ifndef BLOCKS
#define BLOCKS 1024
#endif

#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;

// A warp owns strips of 16 rows of c, a grid apart.
__global__ void products(float *c, const __half *a, const __half *b, int m, int steps) {
    fragment<matrix_b, 16, 16, 16, __half, col_major> b_left, b_right;
    load_matrix_sync(b_left, b, 16);
    load_matrix_sync(b_right, b + 256, 16);
    for (int row = 16 * (blockIdx.x * WARPS + threadIdx.x / 32); row < m;
         row += 16 * WARPS * BLOCKS) {
        fragment<matrix_a, 16, 16, 16, __half, row_major> a_part;
        fragment<accumulator, 16, 16, 16, float> left, right;
        load_matrix_sync(a_part, a + row * 16, 16);
        fill_fragment(left, 0.0f);
        fill_fragment(right, 0.0f);
        for (int step = 0; step < steps; step++) {
            mma_sync(left, a_part, b_left, left);
            mma_sync(right, a_part, b_right, right);
        }
        store_matrix_sync(c + row * 32, left, 32, mem_row_major);
        store_matrix_sync(c + row * 32 + 16, right, 32, mem_row_major);
    }
}

extern "C" void wmma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    products<<<BLOCKS, 32 * WARPS>>>(c, a, b, m, steps);
}
