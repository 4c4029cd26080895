// A thread computes one element, and two copies of each tile leave one barrier in a phase.
// variant: TILE=32
// variant: TILE=16
// variant: TILE=24

#ifndef TILE
#define TILE 32
#endif

// Returns an element of a matrix, or 0 outside it.
__device__ float at(const float *matrix, int row, int col, int rows, int cols) {
    return row < rows && col < cols ? matrix[(size_t)row * cols + col] : 0;
}

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ float a_tile[2][TILE][TILE], b_tile[2][TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x / across * TILE + y, col = blockIdx.x % across * TILE + x;
    float sum = 0, next_a = at(a, row, x, m, k), next_b = at(b, y, col, k, n);
    for (int first = 0, now = 0; first < k; first += TILE, now ^= 1) {
        a_tile[now][y][x] = next_a;
        b_tile[now][y][x] = next_b;
        __syncthreads(); // the tiles are full, and everyone has finished with the other copy
        next_a = at(a, row, first + TILE + x, m, k);
        next_b = at(b, first + TILE + y, col, k, n);
        for (int i = 0; i < TILE; i++)
            sum += a_tile[now][y][i] * b_tile[now][i][x];
    }
    if (row < m && col < n)
        c[(size_t)row * n + col] = sum;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1, down = (m - 1) / TILE + 1;
    sgemm_kernel<<<across * down, dim3(TILE, TILE)>>>(c, a, b, m, n, k, across);
}
