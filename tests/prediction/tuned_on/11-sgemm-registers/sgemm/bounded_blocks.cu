// Copies move float4s, and the compiler must leave room for RESIDENT blocks on an SM.
// variant: ROWS=8 DEPTH=16 RESIDENT=2
// variant: ROWS=4 DEPTH=32 RESIDENT=1
// variant: ROWS=8 DEPTH=8 RESIDENT=3

#ifndef ROWS
#define ROWS 8
#endif
#ifndef DEPTH
#define DEPTH 16
#endif
#ifndef RESIDENT
#define RESIDENT 2
#endif

constexpr int HIGH = 16 * ROWS, WIDE = 128;

// Returns four neighbours of a row, with zeros outside the matrix.
__device__ float4 load_four(const float *matrix, int row, int col, int rows, int cols) {
    if (row >= rows || col >= cols)
        return make_float4(0, 0, 0, 0);
    const float *from = &matrix[(size_t)row * cols + col];
    if (cols % 4 == 0)
        return *(const float4 *)from;
    return make_float4(from[0], col + 1 < cols ? from[1] : 0, col + 2 < cols ? from[2] : 0,
                       col + 3 < cols ? from[3] : 0);
}

// A block owns HIGH x WIDE elements of c, and a thread owns ROWS rows of two runs of four.
__global__ void __launch_bounds__(256, RESIDENT)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k, int across) {
    __shared__ __align__(16) float a_tile[DEPTH][HIGH + 4];
    __shared__ __align__(16) float b_tile[DEPTH][WIDE];
    const int top = blockIdx.x / across * HIGH, left = blockIdx.x % across * WIDE;
    const int t = threadIdx.x, y = t / 16 * ROWS, x = t % 16 * 4;
    float sums[ROWS][8] = {};
    for (int first = 0; first < k; first += DEPTH) {
        for (int trip = 0; trip < HIGH * DEPTH / 1024; trip++) {
            const int cell = 1024 * trip + 4 * t, row = cell / DEPTH, step = cell % DEPTH;
            const float4 four = load_four(a, top + row, first + step, m, k);
            a_tile[step][row] = four.x;
            a_tile[step + 1][row] = four.y;
            a_tile[step + 2][row] = four.z;
            a_tile[step + 3][row] = four.w;
        }
        for (int trip = 0; trip < DEPTH / 8; trip++) {
            const int step = 8 * trip + t / 32, col = t % 32 * 4;
            *(float4 *)&b_tile[step][col] = load_four(b, first + step, left + col, k, n);
        }
        __syncthreads(); // The tiles must be full before they are read.
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < ROWS; i++)
                for (int j = 0; j < 8; j++)
                    sums[i][j] += a_tile[step][y + i] * b_tile[step][x + j / 4 * 64 + j % 4];
        __syncthreads(); // The tiles must be read before they are refilled.
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < 8; j++) {
            const int row = top + y + i, col = left + x + j / 4 * 64 + j % 4;
            if (row < m && col < n)
                c[(size_t)row * n + col] = sums[i][j];
        }
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / WIDE + 1, down = (m - 1) / HIGH + 1;
    sgemm_kernel<<<across * down, 256>>>(c, a, b, m, n, k, across);
}
