// The tile of b is stored transposed, so that the inner loop runs along a row of both tiles.
// variant: TILE=32 PAD=4 REAL=float
// variant: TILE=32 PAD=0 REAL=float
// variant: TILE=24 PAD=1 REAL=double

#ifndef TILE
#define TILE 32
#endif
#ifndef PAD
#define PAD 4
#endif
#ifndef REAL
#define REAL float
#endif

// A block owns one tile of c, and a thread one element.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ __align__(16) float a_tile[TILE][TILE], b_turned[TILE][TILE + PAD];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    REAL total = 0;
    for (int first = 0; first < k; first += TILE) {
        a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
        b_turned[x][y] = col < n && first + y < k ? b[(first + y) * n + col] : 0;
        __syncthreads(); // below, a thread reads cells that others filled
        for (int i = 0; i < TILE; i++)
            total += a_tile[y][i] * b_turned[x][i];
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
    if (row < m && col < n)
        c[row * n + col] = total;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n - 1) / TILE + 1, (m - 1) / TILE + 1);
    sgemm_kernel<<<grid, dim3(TILE, TILE)>>>(c, a, b, m, n, k);
}
