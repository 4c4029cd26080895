// Each thread keeps a patch in registers, and the tiles are filled by loops over single floats.
// variant: TM=8 TN=8 DEPTH=16 RESIDENT=2
// variant: TM=4 TN=4 DEPTH=16 RESIDENT=1
// variant: TM=2 TN=2 DEPTH=8 RESIDENT=1
// variant: TM=8 TN=8 DEPTH=8 RESIDENT=3

#ifndef TM
#define TM 8
#endif
#ifndef TN
#define TN 8
#endif
#ifndef DEPTH
#define DEPTH 16
#endif
#ifndef RESIDENT
#define RESIDENT 2
#endif

constexpr int ROWS = 16 * TM, COLS = 16 * TN;

// A block owns ROWS x COLS of c, and a thread owns TM x TN neighbouring elements.
__global__ void __launch_bounds__(256, RESIDENT)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ float as[ROWS][DEPTH], bs[DEPTH][COLS];
    const int top = blockIdx.y * ROWS, left = blockIdx.x * COLS;
    const int y = threadIdx.x / 16 * TM, x = threadIdx.x % 16 * TN;
    float sums[TM][TN] = {};
    for (int start = 0; start < k; start += DEPTH) {
        for (int i = threadIdx.x; i < ROWS * DEPTH; i += 256) {
            const int row = top + i / DEPTH, col = start + i % DEPTH;
            as[i / DEPTH][i % DEPTH] = row < m && col < k ? a[row * k + col] : 0.0f;
        }
        for (int i = threadIdx.x; i < DEPTH * COLS; i += 256) {
            const int row = start + i / COLS, col = left + i % COLS;
            bs[i / COLS][i % COLS] = row < k && col < n ? b[row * n + col] : 0.0f;
        }
        __syncthreads(); // A thread reads cells that others filled.
        for (int d = 0; d < DEPTH; d++)
            for (int i = 0; i < TM; i++)
                for (int j = 0; j < TN; j++)
                    sums[i][j] += as[y + i][d] * bs[d][x + j];
        __syncthreads(); // The next phase overwrites the tiles.
    }
    for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++)
            if (top + y + i < m && left + x + j < n)
                c[(top + y + i) * n + left + x + j] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    sgemm_kernel<<<dim3((n - 1) / COLS + 1, (m - 1) / ROWS + 1), 256>>>(c, a, b, m, n, k);
}
