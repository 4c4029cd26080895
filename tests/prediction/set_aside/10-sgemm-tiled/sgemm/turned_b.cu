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
// FIX=1 gives each thread 2 x 2 results.
#ifndef FIX
#define FIX 0
#endif

#if FIX == 1
// A block owns 2 x 2 tiles of c, and a thread one element of each tile.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ __align__(16) float a_tiles[2][TILE][TILE], b_turned[2][TILE][TILE + PAD];
    const int x = threadIdx.x, y = threadIdx.y;
    const int top = blockIdx.y * 2 * TILE + y, left = blockIdx.x * 2 * TILE + x;
    REAL totals[2][2] = {};
    for (int first = 0; first < k; first += TILE) {
        for (int t = 0; t < 2; t++) {
            const int row = top + t * TILE, col = left + t * TILE;
            a_tiles[t][y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
            b_turned[t][x][y] = col < n && first + y < k ? b[(first + y) * n + col] : 0;
        }
        __syncthreads(); // below, a thread reads cells that others filled
        for (int i = 0; i < TILE; i++)
            for (int p = 0; p < 2; p++)
                for (int q = 0; q < 2; q++)
                    totals[p][q] += a_tiles[p][y][i] * b_turned[q][x][i];
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
    for (int p = 0; p < 2; p++)
        for (int q = 0; q < 2; q++)
            if (top + p * TILE < m && left + q * TILE < n)
                c[(top + p * TILE) * n + left + q * TILE] = totals[p][q];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n - 1) / (2 * TILE) + 1, (m - 1) / (2 * TILE) + 1);
    sgemm_kernel<<<grid, dim3(TILE, TILE)>>>(c, a, b, m, n, k);
}
#else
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
#endif
