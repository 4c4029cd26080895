// Square tiles are filled through pointers that move along k, and PAD columns are spare.
// variant: TILE=32 PAD=0 UNROLL=32
// variant: TILE=16 PAD=1 UNROLL=1
// variant: TILE=4 PAD=0 UNROLL=4
// variant: TILE=24 PAD=0 UNROLL=8

#ifndef TILE
#define TILE 32
#endif
#ifndef PAD
#define PAD 0
#endif
#ifndef UNROLL
#define UNROLL 32
#endif

// A block owns TILE x TILE elements of c, and a thread owns one.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    constexpr int COPIES = UNROLL;
    __shared__ float a_tile[TILE][TILE + PAD], b_tile[TILE][TILE + PAD];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x / across * TILE + y, col = blockIdx.x % across * TILE + x;
    a += (size_t)row * k + x;
    b += (size_t)y * n + col;
    float sum = 0;
    for (int left = k; left > 0; left -= TILE, a += TILE, b += (size_t)TILE * n) {
        a_tile[y][x] = row < m && x < left ? *a : 0;
        b_tile[y][x] = col < n && y < left ? *b : 0;
        __syncthreads(); // The tiles must be full before they are read.
#pragma unroll COPIES
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads(); // The tiles must be read before they are refilled.
    }
    if (row < m && col < n)
        c[(size_t)row * n + col] = sum;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1, down = (m - 1) / TILE + 1;
    sgemm_kernel<<<across * down, dim3(TILE, TILE)>>>(c, a, b, m, n, k, across);
}
