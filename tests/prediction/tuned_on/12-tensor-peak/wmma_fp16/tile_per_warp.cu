// Two warps share 16 rows of c. With RELOAD, they load their fragments in every step.
// variant: WARPS=8 RELOAD=0
// variant: WARPS=2 RELOAD=1

#include <cuda_fp16.h>
#include <mma.h>

#ifndef WARPS
#define WARPS 8
#endif
#ifndef RELOAD
#define RELOAD 0
#endif

using namespace nvcuda::wmma;

// A warp owns one 16 x 16 tile of c.
__global__ void wmma_fp16_kernel(float *c, const __half *a, const __half *b, int m, int steps) {
    const int warp = blockIdx.x * WARPS + threadIdx.x / 32;
    const size_t row = warp / 2 * 16, col = warp % 2 * 16;
    if (row >= (size_t)m)
        return;
    fragment<matrix_a, 16, 16, 16, __half, row_major> a_part;
    fragment<matrix_b, 16, 16, 16, __half, col_major> b_part;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0.0f);
    if (!RELOAD) {
        load_matrix_sync(a_part, a + row * 16, 16);
        load_matrix_sync(b_part, b + col * 16, 16);
    }
    for (int step = 0; step < steps; step++) {
        if (RELOAD) {
            load_matrix_sync(a_part, a + row * 16, 16);
            load_matrix_sync(b_part, b + col * 16, 16);
        }
        mma_sync(sums, a_part, b_part, sums);
    }
    store_matrix_sync(c + row * 32 + col, sums, 32, mem_row_major);
}

extern "C" void wmma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    wmma_fp16_kernel<<<(m / 8 - 1) / WARPS + 1, 32 * WARPS>>>(c, a, b, m, steps);
}
