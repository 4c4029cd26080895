// A thread adds its sum to c in global memory at the end of every phase.
// variant: TILE=32
// variant: TILE=16
// variant: TILE=8

#ifndef TILE
#define TILE 32
#endif

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x / across * TILE + y, col = blockIdx.x % across * TILE + x;
    if (row < m && col < n)
        c[(size_t)row * n + col] = 0;
    for (int first = 0; first < k; first += TILE) {
        a_tile[y][x] = row < m && first + x < k ? a[(size_t)row * k + first + x] : 0;
        b_tile[y][x] = first + y < k && col < n ? b[(size_t)(first + y) * n + col] : 0;
        __syncthreads(); // The tiles must be full before anybody reads them.
        float sum = 0;
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        if (row < m && col < n)
            c[(size_t)row * n + col] += sum;
        __syncthreads(); // The next phase overwrites the tiles.
    }
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1, down = (m - 1) / TILE + 1;
    sgemm_kernel<<<across * down, dim3(TILE, TILE)>>>(c, a, b, m, n, k, across);
}
