// WMMA from one stage of shared tiles, whose rows have PAD spare halves. A warp owns PATCH x PATCH
// of c.
// variant: SIDE=32 PATCH=16 DEPTH=16 PAD=0
// variant: SIDE=64 PATCH=32 DEPTH=64 PAD=0
// variant: SIDE=64 PATCH=32 DEPTH=32 PAD=8
// variant: SIDE=128 PATCH=32 DEPTH=32 PAD=8
// variant: SIDE=128 PATCH=64 DEPTH=64 PAD=8
#include <cuda_fp16.h>
#include <mma.h>

#ifndef SIDE
#define SIDE 32
#endif
#ifndef PATCH
#define PATCH 16
#endif
#ifndef DEPTH
#define DEPTH 16
#endif
#ifndef PAD
#define PAD 0
#endif

using namespace nvcuda::wmma;

constexpr int ACROSS = SIDE / PATCH, THREADS = 32 * ACROSS * ACROSS;
constexpr int PARTS = PATCH / 16, PITCH = DEPTH + PAD;

// Copies the tile whose corner is (top, first), 8 halves at a time, with zeros outside the matrix.
__device__ void fill(__half (&tile)[SIDE][PITCH], const __half *matrix, int top, int first,
                     int rows, int k) {
    for (int i = 8 * threadIdx.x; i < SIDE * DEPTH; i += 8 * THREADS) {
        const int row = top + i / DEPTH, col = first + i % DEPTH;
        *(uint4 *)&tile[i / DEPTH][i % DEPTH] =
            row < rows && col < k ? *(const uint4 *)&matrix[(size_t)row * k + col] : uint4{};
    }
}

__global__ void __launch_bounds__(THREADS)
    gemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    __shared__ __align__(32) __half a_tile[SIDE][PITCH], b_tile[SIDE][PITCH];
    __shared__ __align__(32) float squares[THREADS / 32][256];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE, warp = threadIdx.x / 32;
    const int own_row = warp / ACROSS * PATCH, own_col = warp % ACROSS * PATCH;
    fragment<accumulator, 16, 16, 16, float> sums[PARTS * PARTS];
    for (auto &sum : sums)
        fill_fragment(sum, 0.0f);

    for (int first = 0; first < k; first += DEPTH) {
        fill(a_tile, a, top, first, m, k);
        fill(b_tile, b, left, first, n, k);
        __syncthreads(); // below, a warp reads rows that other warps filled
        for (int step = 0; step < DEPTH; step += 16) {
            fragment<matrix_a, 16, 16, 16, __half, row_major> a_parts[PARTS];
            fragment<matrix_b, 16, 16, 16, __half, col_major> b_parts[PARTS];
            for (int i = 0; i < PARTS; i++) {
                load_matrix_sync(a_parts[i], &a_tile[own_row + 16 * i][step], PITCH);
                load_matrix_sync(b_parts[i], &b_tile[own_col + 16 * i][step], PITCH);
            }
#pragma unroll
            for (int i = 0; i < PARTS * PARTS; i++)
                mma_sync(sums[i], a_parts[i / PARTS], b_parts[i % PARTS], sums[i]);
        }
        __syncthreads(); // the next phase overwrites rows that others may still be reading
    }

#pragma unroll
    for (int i = 0; i < PARTS * PARTS; i++) {
        store_matrix_sync(squares[warp], sums[i], 16, mem_row_major);
        __syncwarp(); // below, a lane reads sums that other lanes stored
        for (int cell = threadIdx.x % 32; cell < 256; cell += 32) {
            const int row = top + own_row + i / PARTS * 16 + cell / 16;
            const int col = left + own_col + i % PARTS * 16 + cell % 16;
            if (row < m && col < n)
                c[(size_t)row * n + col] = squares[warp][cell];
        }
        __syncwarp(); // the next square overwrites this one
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    const dim3 grid((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
    gemm_kernel<<<grid, THREADS>>>(c, a, b, m, n, k);
}
