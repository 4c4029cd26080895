// A warp owns 32 x 64 of c, as four squares of 4 x 4 for each lane, and the tiles have two copies.
// variant: HIGH=128 WIDE=128 DEPTH=8 PER_SM=2
// variant: HIGH=128 WIDE=128 DEPTH=16 PER_SM=1
// variant: HIGH=64 WIDE=128 DEPTH=16 PER_SM=3
// variant: HIGH=64 WIDE=64 DEPTH=8 PER_SM=4

#ifndef HIGH
#define HIGH 128
#endif
#ifndef WIDE
#define WIDE 128
#endif
#ifndef DEPTH
#define DEPTH 8
#endif
#ifndef PER_SM
#define PER_SM 2
#endif

constexpr int THREADS = HIGH * WIDE / 64;
constexpr int A_LOADS = HIGH * DEPTH / 4 / THREADS, B_LOADS = WIDE * DEPTH / 4 / THREADS;

// Returns an element of a matrix, or 0 outside it.
__device__ float at(const float *matrix, int row, int col, int rows, int cols) {
    return row < rows && col < cols ? matrix[(size_t)row * cols + col] : 0;
}

// Returns four floats of a row, with zeros outside the matrix.
__device__ float4 four_at(const float *matrix, int row, int col, int rows, int cols) {
    if (cols % 4 == 0 && row < rows && col < cols)
        return *(const float4 *)&matrix[(size_t)row * cols + col];
    return make_float4(at(matrix, row, col, rows, cols), at(matrix, row, col + 1, rows, cols),
                       at(matrix, row, col + 2, rows, cols), at(matrix, row, col + 3, rows, cols));
}

__global__ void __launch_bounds__(THREADS, PER_SM)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k, int across) {
    __shared__ __align__(16) float a_tile[2][DEPTH][HIGH + 4], b_tile[2][DEPTH][WIDE];
    const int top = blockIdx.x / across * HIGH, left = blockIdx.x % across * WIDE;
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int y = warp / (WIDE / 64) * 32 + lane / 8 * 4,
              x = warp % (WIDE / 64) * 64 + lane % 8 * 4;
    float4 next_a[A_LOADS], next_b[B_LOADS];
    const auto fetch = [&](int first) {
        for (int e = 0; e < A_LOADS; e++) {
            const int i = 4 * (e * THREADS + threadIdx.x);
            next_a[e] = four_at(a, top + i / DEPTH, first + i % DEPTH, m, k);
        }
        for (int e = 0; e < B_LOADS; e++) {
            const int i = 4 * (e * THREADS + threadIdx.x);
            next_b[e] = four_at(b, first + i / WIDE, left + i % WIDE, k, n);
        }
    };

    float sums[8][8] = {};
    fetch(0);
    for (int first = 0, now = 0; first < k; first += DEPTH, now ^= 1) {
        for (int e = 0; e < A_LOADS; e++) {
            const int i = 4 * (e * THREADS + threadIdx.x);
            a_tile[now][i % DEPTH][i / DEPTH] = next_a[e].x;
            a_tile[now][i % DEPTH + 1][i / DEPTH] = next_a[e].y;
            a_tile[now][i % DEPTH + 2][i / DEPTH] = next_a[e].z;
            a_tile[now][i % DEPTH + 3][i / DEPTH] = next_a[e].w;
        }
        for (int e = 0; e < B_LOADS; e++)
            ((float4 *)b_tile[now])[e * THREADS + threadIdx.x] = next_b[e];
        __syncthreads(); // the tiles are full, and everyone has finished with the other copy
        if (first + DEPTH < k)
            fetch(first + DEPTH);
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
#pragma unroll
            for (int i = 0; i < 8; i++)
#pragma unroll
                for (int j = 0; j < 8; j++)
                    sums[i][j] += a_tile[now][step][y + i / 4 * 16 + i % 4] *
                                  b_tile[now][step][x + j / 4 * 32 + j % 4];
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) {
            const int row = top + y + i / 4 * 16 + i % 4, col = left + x + j / 4 * 32 + j % 4;
            if (row < m && col < n)
                c[(size_t)row * n + col] = sums[i][j];
        }
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / WIDE + 1, down = (m - 1) / HIGH + 1;
    sgemm_kernel<<<across * down, THREADS>>>(c, a, b, m, n, k, across);
}
