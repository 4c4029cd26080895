// A phase copies several squares of each matrix between its barriers.
// variant: TILE=32 SQUARES=2
// variant: TILE=16 SQUARES=4

#ifndef TILE
#define TILE 32
#endif
#ifndef SQUARES
#define SQUARES 2
#endif

constexpr int DEPTH = TILE * SQUARES;

// A block owns a TILE x TILE square of c, and a thread owns one element.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ float as[TILE][DEPTH], bs[DEPTH][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    float total = 0;
    for (int start = 0; start < k; start += DEPTH) {
        for (int s = 0; s < DEPTH; s += TILE) {
            as[y][s + x] = row < m && start + s + x < k ? a[row * k + start + s + x] : 0.0f;
            bs[s + y][x] = start + s + y < k && col < n ? b[(start + s + y) * n + col] : 0.0f;
        }
        __syncthreads(); // A thread reads cells that others filled.
#pragma unroll
        for (int i = 0; i < DEPTH; i++)
            total += as[y][i] * bs[i][x];
        __syncthreads(); // The next phase overwrites the tiles.
    }
    if (row < m && col < n)
        c[row * n + col] = total;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    sgemm_kernel<<<dim3((n - 1) / TILE + 1, (m - 1) / TILE + 1), dim3(TILE, TILE)>>>(c, a, b, m, n,
                                                                                     k);
}
