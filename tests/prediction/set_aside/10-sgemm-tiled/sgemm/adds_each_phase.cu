// A thread adds its sum to c in global memory at the end of every phase.
// variant: TILE=32
// variant: TILE=16
// variant: TILE=8

#ifndef TILE
#define TILE 32
#endif
#ifndef FIX
#define FIX 0
#endif

#if FIX == 2
// A thread holds 2 x 2 results in registers, so each float that it loads is used twice.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    constexpr int HALF = TILE / 2;
    const int top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;
    for (int p = 0; p < 4; p++) {
        const int row = top + threadIdx.y + p / 2 * HALF, col = left + threadIdx.x + p % 2 * HALF;
        if (row < m && col < n)
            c[(size_t)row * n + col] = 0;
    }
    for (int first = 0; first < k; first += TILE) {
        for (int p = 0; p < 4; p++) {
            const int y = threadIdx.y + p / 2 * HALF, x = threadIdx.x + p % 2 * HALF;
            a_tile[y][x] = top + y < m && first + x < k ? a[(size_t)(top + y) * k + first + x] : 0;
            b_tile[y][x] =
                first + y < k && left + x < n ? b[(size_t)(first + y) * n + left + x] : 0;
        }
        __syncthreads(); // The tiles must be full before anybody reads them.
        float sums[4] = {};
        for (int i = 0; i < TILE; i++)
            for (int p = 0; p < 4; p++)
                sums[p] +=
                    a_tile[threadIdx.y + p / 2 * HALF][i] * b_tile[i][threadIdx.x + p % 2 * HALF];
        for (int p = 0; p < 4; p++) {
            const int row = top + threadIdx.y + p / 2 * HALF,
                      col = left + threadIdx.x + p % 2 * HALF;
            if (row < m && col < n)
                c[(size_t)row * n + col] += sums[p];
        }
        __syncthreads(); // The next phase overwrites the tiles.
    }
}
#else
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
#if FIX == 1
    // The tile of b is transposed, and all rows are aligned, so a load can take four floats.
    __shared__ __align__(16) float a_tile[TILE][TILE], b_tile[TILE][TILE + 4];
#else
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
#endif
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x / across * TILE + y, col = blockIdx.x % across * TILE + x;
    if (row < m && col < n)
        c[(size_t)row * n + col] = 0;
    for (int first = 0; first < k; first += TILE) {
        a_tile[y][x] = row < m && first + x < k ? a[(size_t)row * k + first + x] : 0;
#if FIX == 1
        // A column of b becomes a row of its tile.
        b_tile[x][y] = first + y < k && col < n ? b[(size_t)(first + y) * n + col] : 0;
#else
        b_tile[y][x] = first + y < k && col < n ? b[(size_t)(first + y) * n + col] : 0;
#endif
        __syncthreads(); // The tiles must be full before anybody reads them.
        float sum = 0;
#if FIX == 1
// The unrolled loop walks along a row of each tile.
#pragma unroll
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[x][i];
#else
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
#endif
        if (row < m && col < n)
            c[(size_t)row * n + col] += sum;
        __syncthreads(); // The next phase overwrites the tiles.
    }
}
#endif

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1, down = (m - 1) / TILE + 1;
#if FIX == 2
    // A block has one thread for every four results.
    sgemm_kernel<<<across * down, dim3(TILE / 2, TILE / 2)>>>(c, a, b, m, n, k, across);
#else
    sgemm_kernel<<<across * down, dim3(TILE, TILE)>>>(c, a, b, m, n, k, across);
#endif
}
