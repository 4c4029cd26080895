// The running sums live in c. A thread clears one element of the block's tile, and after a barrier
// adds to another, so threads of a block pass global memory to each other.
constexpr int TILE = 16;

// A block owns one TILE x TILE tile of c. Thread (x, y) clears its cell [x][y], and sums [y][x].
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1;
    const int top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;
    const int x = threadIdx.x, y = threadIdx.y;
    if (top + x < m && left + y < n)
        c[(size_t)(top + x) * n + left + y] = 0;
    __syncthreads(); // below, a thread adds to an element that another thread cleared
    const size_t row = top + y, col = left + x;
    if (row < m && col < n)
        for (int i = 0; i < k; i++)
            c[row * n + col] += a[row * k + i] * b[(size_t)i * n + col];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int tiles = ((m - 1) / TILE + 1) * ((n - 1) / TILE + 1);
    sgemm_kernel<<<tiles, dim3(TILE, TILE)>>>(c, a, b, m, n, k);
}
