// A block shares only the tile of b, and each thread reads its row of a from global memory.
// variant: WIDE=32 HIGH=32
// variant: WIDE=16 HIGH=16
// variant: WIDE=32 HIGH=4

#ifndef WIDE
#define WIDE 32
#endif
#ifndef HIGH
#define HIGH 32
#endif

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ float b_tile[HIGH][WIDE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x / across * HIGH + y, col = blockIdx.x % across * WIDE + x;
    float sum = 0;
    for (int first = 0; first < k; first += HIGH) {
        b_tile[y][x] = first + y < k && col < n ? b[(size_t)(first + y) * n + col] : 0;
        __syncthreads(); // The tile must be full before it is read.
        if (row < m)
            for (int i = 0; i < HIGH && first + i < k; i++)
                sum += a[(size_t)row * k + first + i] * b_tile[i][x];
        __syncthreads(); // The tile must be read before it is filled again.
    }
    if (row < m && col < n)
        c[(size_t)row * n + col] = sum;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / WIDE + 1, down = (m - 1) / HIGH + 1;
    sgemm_kernel<<<across * down, dim3(WIDE, HIGH)>>>(c, a, b, m, n, k, across);
}
