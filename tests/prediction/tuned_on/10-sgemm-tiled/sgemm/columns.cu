// Tiles in shared memory are DEPTH deep, and a thread computes EACH elements of one column.
// variant: SIDE=32 DEPTH=4 EACH=1
// variant: SIDE=32 DEPTH=128 EACH=1
// variant: SIDE=32 DEPTH=32 EACH=2
// variant: SIDE=32 DEPTH=32 EACH=4

#ifndef SIDE
#define SIDE 32
#endif
#ifndef DEPTH
#define DEPTH 4
#endif
#ifndef EACH
#define EACH 1
#endif

constexpr int THREADS = SIDE * SIDE / EACH;

// Copies the tile whose corner is (top, left), with zeros outside the matrix.
template <int ROWS, int COLS>
__device__ void fill(float (&tile)[ROWS][COLS], const float *matrix, int top, int left, int rows,
                     int cols) {
    for (int i = threadIdx.x; i < ROWS * COLS; i += THREADS) {
        const int row = top + i / COLS, col = left + i % COLS;
        tile[i / COLS][i % COLS] = row < rows && col < cols ? matrix[row * cols + col] : 0;
    }
}

__global__ void __launch_bounds__(THREADS)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ float a_tile[SIDE][DEPTH], b_tile[DEPTH][SIDE];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    const int x = threadIdx.x % SIDE, y = threadIdx.x / SIDE * EACH;
    float sums[EACH] = {};
    for (int first = 0; first < k; first += DEPTH) {
        fill(a_tile, a, top, first, m, k);
        fill(b_tile, b, first, left, k, n);
        __syncthreads(); // below, a thread reads cells that other threads filled
        for (int i = 0; i < DEPTH; i++)
            for (int e = 0; e < EACH; e++)
                sums[e] += a_tile[y + e][i] * b_tile[i][x];
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
    for (int e = 0; e < EACH; e++)
        if (top + y + e < m && left + x < n)
            c[(top + y + e) * n + left + x] = sums[e];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
    sgemm_kernel<<<grid, THREADS>>>(c, a, b, m, n, k);
}
