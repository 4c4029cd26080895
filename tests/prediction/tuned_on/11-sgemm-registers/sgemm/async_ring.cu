// Asynchronous copies of single floats fill a ring of STAGES tiles, and each of 16 x 16 threads
// owns a square patch.
// variant: PATCH=4 DEPTH=16 STAGES=2
// variant: PATCH=8 DEPTH=8 STAGES=2
// variant: PATCH=8 DEPTH=8 STAGES=4
// Needs sm_80.
#include <cuda_pipeline.h>

#ifndef PATCH
#define PATCH 4
#endif
#ifndef DEPTH
#define DEPTH 16
#endif
#ifndef STAGES
#define STAGES 2
#endif

constexpr int THREADS = 256, SIDE = 16 * PATCH;

// Starts to copy the tile whose corner is (top, left), with zeros outside the matrix.
template <int ROWS, int COLS>
__device__ void start_fill(float (&tile)[ROWS][COLS], const float *matrix, int top, int left,
                           int rows, int cols) {
    for (int base = 0; base < ROWS * COLS; base += THREADS) {
        const int y = (base + threadIdx.x) / COLS, x = (base + threadIdx.x) % COLS;
        if (top + y < rows && left + x < cols)
            __pipeline_memcpy_async(&tile[y][x], &matrix[(top + y) * cols + left + x], 4);
        else
            tile[y][x] = 0;
    }
}

__global__ void __launch_bounds__(THREADS)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ __align__(16) float a_tiles[STAGES][SIDE][DEPTH], b_tiles[STAGES][DEPTH][SIDE];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    const int x = threadIdx.x % 16, y = threadIdx.x / 16;
    const auto start_phase = [&](int phase) {
        if (phase * DEPTH < k) {
            start_fill(a_tiles[phase % STAGES], a, top, phase * DEPTH, m, k);
            start_fill(b_tiles[phase % STAGES], b, phase * DEPTH, left, k, n);
        }
        __pipeline_commit();
    };

    float sums[PATCH][PATCH] = {};
    for (int phase = 0; phase < STAGES - 1; phase++)
        start_phase(phase);
    for (int phase = 0; phase * DEPTH < k; phase++) {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads(); // this stage is full, and nobody reads the one before it any more
        start_phase(phase + STAGES - 1);
        const int now = phase % STAGES;
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += a_tiles[now][y + 16 * i][step] * b_tiles[now][step][x + 16 * j];
    }
#pragma unroll
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
            if (top + y + 16 * i < m && left + x + 16 * j < n)
                c[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
    sgemm_kernel<<<grid, THREADS>>>(c, a, b, m, n, k);
}
