// The shape 8 x 32 x 16 covers a whole row of c with one fragment.
// variant: WARPS=8 STRIPS=2
// variant: WARPS=1 STRIPS=1
#include <cuda_fp16.h>
#include <mma.h>

#ifndef WARPS
#define WARPS 8
#endif
#ifndef STRIPS
#define STRIPS 2
#endif

using namespace nvcuda::wmma;

// A warp owns STRIPS strips of 8 rows. STRIPS is 1 or 2.
__global__ void products(float *c, const __half *a, const __half *b, int m, int steps) {
    const size_t top = (blockIdx.x * WARPS + threadIdx.x / 32) * 8 * STRIPS;
    if (top >= m)
        return;
    fragment<matrix_a, 8, 32, 16, __half, row_major> left[STRIPS];
    fragment<matrix_b, 8, 32, 16, __half, col_major> right;
    fragment<accumulator, 8, 32, 16, float> sums[STRIPS];
    load_matrix_sync(right, b, 16);
    for (int s = 0; s < STRIPS; s++) {
        load_matrix_sync(left[s], a + (top + 8 * s) * 16, 16);
        fill_fragment(sums[s], 0.0f);
    }
    for (int step = 0; step < steps; step++)
        for (int s = 0; s < STRIPS; s++)
            mma_sync(sums[s], left[s], right, sums[s]);
    for (int s = 0; s < STRIPS; s++)
        store_matrix_sync(c + (top + 8 * s) * 32, sums[s], 32, mem_row_major);
}

extern "C" void wmma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    products<<<(m - 1) / (8 * STRIPS * WARPS) + 1, 32 * WARPS>>>(c, a, b, m, steps);
}
