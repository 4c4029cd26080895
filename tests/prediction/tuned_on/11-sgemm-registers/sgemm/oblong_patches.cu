// A thread owns ROWS x COLS neighbouring results, and the tiles are copied a float at a time.
// variant: ROWS=8 COLS=4 DEPTH=16
// variant: ROWS=4 COLS=2 DEPTH=16
// variant: ROWS=4 COLS=8 DEPTH=8

#ifndef ROWS
#define ROWS 8
#endif
#ifndef COLS
#define COLS 4
#endif
#ifndef DEPTH
#define DEPTH 16
#endif

constexpr int HEIGHT = 16 * ROWS, WIDTH = 16 * COLS;

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ __align__(16) float a_tile[DEPTH][HEIGHT + 4];
    __shared__ __align__(16) float b_tile[DEPTH][WIDTH];
    const int top = blockIdx.x / across * HEIGHT, left = blockIdx.x % across * WIDTH;
    const int t = threadIdx.x, y = t / 16 * ROWS, x = t % 16 * COLS;
    float sums[ROWS][COLS] = {};
    for (int first = 0; first < k; first += DEPTH) {
        for (int pass = 0; pass < HEIGHT * DEPTH / 256; pass++) {
            const int r = (pass * 256 + t) / DEPTH, i = t % DEPTH;
            a_tile[i][r] = top + r < m && first + i < k ? a[(size_t)(top + r) * k + first + i] : 0;
        }
        for (int pass = 0; pass < WIDTH * DEPTH / 256; pass++) {
            const int i = (pass * 256 + t) / WIDTH, j = t % WIDTH;
            b_tile[i][j] =
                first + i < k && left + j < n ? b[(size_t)(first + i) * n + left + j] : 0;
        }
        __syncthreads(); // The tiles must be full before anybody reads them.
#pragma unroll
        for (int i = 0; i < DEPTH; i++)
            for (int r = 0; r < ROWS; r++)
                for (int j = 0; j < COLS; j++)
                    sums[r][j] += a_tile[i][y + r] * b_tile[i][x + j];
        __syncthreads(); // The next phase overwrites the tiles.
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        for (int j = 0; j < COLS; j++)
            if (top + y + r < m && left + x + j < n)
                c[(size_t)(top + y + r) * n + left + x + j] = sums[r][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / WIDTH + 1, down = (m - 1) / HEIGHT + 1;
    sgemm_kernel<<<across * down, 256>>>(c, a, b, m, n, k, across);
}
