// A block keeps one tile of a while EACH tiles of b pass through, and a thread owns one element of
// each.
// variant: TILE=32 EACH=4
// variant: TILE=16 EACH=2
// variant: TILE=8 EACH=4

#ifndef TILE
#define TILE 32
#endif
#ifndef EACH
#define EACH 4
#endif

// Returns an element of a matrix, or 0 outside it.
__device__ float at(const float *matrix, int row, int col, int rows, int cols) {
    return row < rows && col < cols ? matrix[(size_t)row * cols + col] : 0;
}

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x / across * TILE + y, col = blockIdx.x % across * TILE * EACH + x;
    float sums[EACH] = {};
    for (int first = 0; first < k; first += TILE) {
        a_tile[y][x] = at(a, row, first + x, m, k);
#pragma unroll
        for (int e = 0; e < EACH; e++) {
            b_tile[y][x] = at(b, first + y, col + e * TILE, k, n);
            __syncthreads(); // below, a thread reads cells that others filled
            for (int i = 0; i < TILE; i++)
                sums[e] += a_tile[y][i] * b_tile[i][x];
            __syncthreads(); // the next copy overwrites cells that others may be reading
        }
    }
    for (int e = 0; e < EACH; e++)
        if (row < m && col + e * TILE < n)
            c[(size_t)row * n + col + e * TILE] = sums[e];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / (TILE * EACH) + 1, down = (m - 1) / TILE + 1;
    sgemm_kernel<<<across * down, dim3(TILE, TILE)>>>(c, a, b, m, n, k, across);
}
