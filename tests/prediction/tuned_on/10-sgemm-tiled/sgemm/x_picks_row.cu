// The tiles are square, and threadIdx.x picks the row, so a warp's copies run down columns.
// variant: TILE=32 PAD=0
// variant: TILE=16 PAD=1
// variant: TILE=32 PAD=1

#ifndef TILE
#define TILE 32
#endif
#ifndef PAD
#define PAD 0
#endif

// A block owns a TILE x TILE square of c, and a thread owns one element.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ float as[TILE][TILE + PAD], bs[TILE][TILE + PAD];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x * TILE + x, col = blockIdx.y * TILE + y;
    float total = 0;
    for (int start = 0; start < k; start += TILE) {
        as[x][y] = row < m && start + y < k ? a[row * k + start + y] : 0.0f;
        bs[x][y] = start + x < k && col < n ? b[(start + x) * n + col] : 0.0f;
        __syncthreads(); // A thread reads cells that others filled.
        for (int i = 0; i < TILE; i++)
            total += as[x][i] * bs[i][y];
        __syncthreads(); // The next phase overwrites the tiles.
    }
    if (row < m && col < n)
        c[row * n + col] = total;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    sgemm_kernel<<<dim3((m - 1) / TILE + 1, (n - 1) / TILE + 1), dim3(TILE, TILE)>>>(c, a, b, m, n,
                                                                                     k);
}
