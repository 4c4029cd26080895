// The sums of a block stay in a third tile of shared memory.
// variant: TILE=16 EACH=1
// variant: TILE=8 EACH=2
// variant: TILE=32 EACH=4

#ifndef TILE
#define TILE 16
#endif
#ifndef EACH
#define EACH 1
#endif

// A block owns TILE x TILE elements of c, and a thread owns EACH neighbours in a row.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE], sums[TILE][TILE];
    const int x = threadIdx.x * EACH, y = threadIdx.y;
    const int row = blockIdx.x / across * TILE + y, col = blockIdx.x % across * TILE + x;
    for (int j = 0; j < EACH; j++)
        sums[y][x + j] = 0;
    for (int first = 0; first < k; first += TILE) {
        for (int j = 0; j < EACH; j++) {
            a_tile[y][x + j] =
                row < m && first + x + j < k ? a[(size_t)row * k + first + x + j] : 0;
            b_tile[y][x + j] =
                first + y < k && col + j < n ? b[(size_t)(first + y) * n + col + j] : 0;
        }
        __syncthreads(); // The tiles must be full before they are read.
        for (int j = 0; j < EACH; j++)
            for (int i = 0; i < TILE; i++)
                sums[y][x + j] += a_tile[y][i] * b_tile[i][x + j];
        __syncthreads(); // The tiles must be read before they are refilled.
    }
    for (int j = 0; j < EACH; j++)
        if (row < m && col + j < n)
            c[(size_t)row * n + col + j] = sums[y][x + j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1, down = (m - 1) / TILE + 1;
    sgemm_kernel<<<across * down, dim3(TILE / EACH, TILE)>>>(c, a, b, m, n, k, across);
}
