// The patches are split and the copies are wide, but nothing is fetched early.
// variant: DEPTH=16 RESIDENT=2
// variant: DEPTH=8 RESIDENT=1

#ifndef DEPTH
#define DEPTH 16
#endif
#ifndef RESIDENT
#define RESIDENT 2
#endif

// Loads four floats of a row, with zeros outside the matrix.
__device__ float4 load_four(const float *matrix, int row, int col, int rows, int cols) {
    if (row >= rows || col >= cols)
        return make_float4(0, 0, 0, 0);
    const float *p = matrix + (size_t)row * cols + col;
    if (cols % 4 == 0)
        return *(const float4 *)p;
    return make_float4(p[0], col + 1 < cols ? p[1] : 0, col + 2 < cols ? p[2] : 0,
                       col + 3 < cols ? p[3] : 0);
}

// Returns the place in the tile of row or column i of a thread's patch.
__device__ int place(int thread, int i) {
    return i / 4 * 64 + thread * 4 + i % 4;
}

__global__ void __launch_bounds__(256, RESIDENT)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k, int across) {
    __shared__ __align__(16) float a_tile[DEPTH][132];
    __shared__ __align__(16) float b_tile[DEPTH][128];
    const int top = blockIdx.x / across * 128, left = blockIdx.x % across * 128;
    const int x = threadIdx.x, y = threadIdx.y, t = 16 * y + x;
    float sums[8][8] = {};
    for (int first = 0; first < k; first += DEPTH) {
#pragma unroll
        for (int slice = 0; slice < DEPTH; slice += 8) {
            const int i = slice + t % 2 * 4;
            const float4 four = load_four(a, top + t / 2, first + i, m, k);
            a_tile[i][t / 2] = four.x;
            a_tile[i + 1][t / 2] = four.y;
            a_tile[i + 2][t / 2] = four.z;
            a_tile[i + 3][t / 2] = four.w;
            *(float4 *)&b_tile[slice + t / 32][t % 32 * 4] =
                load_four(b, first + slice + t / 32, left + t % 32 * 4, k, n);
        }
        __syncthreads(); // The tiles must be full before anybody reads them.
#pragma unroll
        for (int i = 0; i < DEPTH; i++)
            for (int r = 0; r < 8; r++)
                for (int j = 0; j < 8; j++)
                    sums[r][j] += a_tile[i][place(y, r)] * b_tile[i][place(x, j)];
        __syncthreads(); // The next phase overwrites the tiles.
    }
#pragma unroll
    for (int r = 0; r < 8; r++) {
#pragma unroll
        for (int j = 0; j < 8; j++) {
            const int row = top + place(y, r), col = left + place(x, j);
            if (row < m && col < n)
                c[(size_t)row * n + col] = sums[r][j];
        }
    }
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / 128 + 1, down = (m - 1) / 128 + 1;
    sgemm_kernel<<<across * down, dim3(16, 16)>>>(c, a, b, m, n, k, across);
}
