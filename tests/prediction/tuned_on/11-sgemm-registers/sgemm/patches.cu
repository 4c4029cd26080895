// A thread owns a square patch, whose columns are neighbours, or with SPREAD a block's width apart.
// Tiles are filled a float at a time.
// variant: SIDE=32 PATCH=2 DEPTH=16 SPREAD=0
// variant: SIDE=64 PATCH=4 DEPTH=16 SPREAD=0
// variant: SIDE=64 PATCH=4 DEPTH=16 SPREAD=1
// variant: SIDE=128 PATCH=4 DEPTH=8 SPREAD=1
// variant: SIDE=64 PATCH=8 DEPTH=8 SPREAD=0
// variant: SIDE=128 PATCH=8 DEPTH=8 SPREAD=0
// variant: SIDE=128 PATCH=8 DEPTH=16 SPREAD=1

#ifndef SIDE
#define SIDE 32
#endif
#ifndef PATCH
#define PATCH 2
#endif
#ifndef DEPTH
#define DEPTH 16
#endif
#ifndef SPREAD
#define SPREAD 0
#endif

constexpr int ACROSS = SIDE / PATCH, THREADS = ACROSS * ACROSS;

// Copies the tile whose corner is (top, left), with zeros outside the matrix.
template <int ROWS, int COLS>
__device__ void fill(float (&tile)[ROWS][COLS], const float *matrix, int top, int left, int rows,
                     int cols) {
    for (int i = threadIdx.x; i < ROWS * COLS; i += THREADS) {
        const int row = top + i / COLS, col = left + i % COLS;
        tile[i / COLS][i % COLS] = row < rows && col < cols ? matrix[row * cols + col] : 0;
    }
}

// Returns where element i of a thread's patch lies along a side of the tile.
__device__ int place(int thread, int i) {
    return SPREAD ? i * ACROSS + thread : thread * PATCH + i;
}

__global__ void __launch_bounds__(THREADS)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ float a_tile[SIDE][DEPTH], b_tile[DEPTH][SIDE];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    const int x = threadIdx.x % ACROSS, y = threadIdx.x / ACROSS;
    float sums[PATCH][PATCH] = {};
    for (int first = 0; first < k; first += DEPTH) {
        fill(a_tile, a, top, first, m, k);
        fill(b_tile, b, first, left, k, n);
        __syncthreads(); // below, a thread reads cells that other threads filled
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += a_tile[place(y, i)][step] * b_tile[step][place(x, j)];
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
#pragma unroll
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
            if (top + place(y, i) < m && left + place(x, j) < n)
                c[(top + place(y, i)) * n + left + place(x, j)] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
    sgemm_kernel<<<grid, THREADS>>>(c, a, b, m, n, k);
}
