// Only a goes through shared memory. A thread loads its own COLS columns of b, for ROWS rows of c.
// variant: THREADS=128 ROWS=16 COLS=2
// variant: THREADS=64 ROWS=32 COLS=1

#ifndef THREADS
#define THREADS 128
#endif
#ifndef ROWS
#define ROWS 16
#endif
#ifndef COLS
#define COLS 2
#endif

constexpr int DEPTH = 16;

// Returns an element of a matrix, or 0 outside it.
__device__ float at(const float *matrix, int row, int col, int rows, int cols) {
    return row < rows && col < cols ? matrix[(size_t)row * cols + col] : 0;
}

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ __align__(16) float a_tile[DEPTH][ROWS + 4];
    const int top = blockIdx.x / across * ROWS,
              col = blockIdx.x % across * THREADS * COLS + threadIdx.x;
    float sums[ROWS][COLS] = {};
    for (int first = 0; first < k; first += DEPTH) {
        for (int i = threadIdx.x; i < ROWS * DEPTH; i += THREADS)
            a_tile[i % DEPTH][i / DEPTH] = at(a, top + i / DEPTH, first + i % DEPTH, m, k);
        __syncthreads(); // below, a thread reads cells that others filled
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            for (int j = 0; j < COLS; j++) {
                const float value = at(b, first + step, col + j * THREADS, k, n);
#pragma unroll
                for (int i = 0; i < ROWS; i++)
                    sums[i][j] += a_tile[step][i] * value;
            }
        __syncthreads(); // the next copy overwrites cells that others may be reading
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLS; j++)
            if (top + i < m && col + j * THREADS < n)
                c[(size_t)(top + i) * n + col + j * THREADS] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / (THREADS * COLS) + 1, down = (m - 1) / ROWS + 1;
    sgemm_kernel<<<across * down, THREADS>>>(c, a, b, m, n, k, across);
}
