// The last phase stops at k, so the inner loop has a length that is known only at run time.
// variant: TILE=32 PAD=0
// variant: TILE=16 PAD=1
// variant: TILE=20 PAD=0

#ifndef TILE
#define TILE 32
#endif
#ifndef PAD
#define PAD 0
#endif

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ float a_tile[TILE][TILE + PAD], b_tile[TILE][TILE + PAD];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x / across * TILE + y, col = blockIdx.x % across * TILE + x;
    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        const int depth = min(TILE, k - first);
        if (row < m && x < depth)
            a_tile[y][x] = a[(size_t)row * k + first + x];
        if (col < n && y < depth)
            b_tile[y][x] = b[(size_t)(first + y) * n + col];
        __syncthreads(); // The tiles must be full before anybody reads them.
        if (row < m && col < n)
            for (int i = 0; i < depth; i++)
                sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads(); // The next phase overwrites the tiles.
    }
    if (row < m && col < n)
        c[(size_t)row * n + col] = sum;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1, down = (m - 1) / TILE + 1;
    sgemm_kernel<<<across * down, dim3(TILE, TILE)>>>(c, a, b, m, n, k, across);
}
