// Only a goes through shared memory. A thread keeps DEPTH values of each of its columns of b in
// registers, and uses them for all of its rows.
// variant: ROWS=32 COLS=2 DEPTH=8 THREADS=128
// variant: ROWS=16 COLS=1 DEPTH=4 THREADS=64
// variant: ROWS=4 COLS=1 DEPTH=8 THREADS=32

#ifndef ROWS
#define ROWS 32
#endif
#ifndef COLS
#define COLS 2
#endif
#ifndef DEPTH
#define DEPTH 8
#endif
#ifndef THREADS
#define THREADS 128
#endif

// A block owns ROWS x (THREADS * COLS) of c, and a thread COLS columns of that.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ __align__(16) float a_tile[DEPTH][ROWS];
    const int top = blockIdx.y * ROWS, left = blockIdx.x * THREADS * COLS + threadIdx.x;
    float sums[ROWS][COLS] = {}, held[DEPTH][COLS];
    for (int first = 0; first < k; first += DEPTH) {
        for (int i = threadIdx.x; i < ROWS * DEPTH; i += THREADS) {
            const int row = top + i / DEPTH, col = first + i % DEPTH;
            a_tile[i % DEPTH][i / DEPTH] = row < m && col < k ? a[row * k + col] : 0;
        }
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            for (int j = 0; j < COLS; j++)
                held[step][j] = b[min(first + step, k - 1) * n + min(left + j * THREADS, n - 1)];
        __syncthreads(); // below, a thread reads cells that others filled
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < ROWS; i++)
                for (int j = 0; j < COLS; j++)
                    sums[i][j] += a_tile[step][i] * held[step][j];
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLS; j++)
            if (top + i < m && left + j * THREADS < n)
                c[(top + i) * n + left + j * THREADS] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n - 1) / (THREADS * COLS) + 1, (m - 1) / ROWS + 1);
    sgemm_kernel<<<grid, THREADS>>>(c, a, b, m, n, k);
}
