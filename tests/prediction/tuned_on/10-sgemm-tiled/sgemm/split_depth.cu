// The grid's z splits k into SPLITS parts, whose sums meet in c through atomics.
// variant: TILE=32 SPLITS=2
// variant: TILE=16 SPLITS=16
// variant: TILE=4 SPLITS=1

#ifndef TILE
#define TILE 32
#endif
#ifndef SPLITS
#define SPLITS 2
#endif

// A block owns every SPLITS-th phase of one tile of c, and a thread one element of that tile.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    float total = 0;
    for (int first = blockIdx.z * TILE; first < k; first += SPLITS * TILE) {
        a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
        b_tile[y][x] = col < n && first + y < k ? b[(first + y) * n + col] : 0;
        __syncthreads(); // below, a thread reads cells that others filled
        for (int i = 0; i < TILE; i++)
            total += a_tile[y][i] * b_tile[i][x];
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
    if (row < m && col < n)
        atomicAdd(&c[row * n + col], total);
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    cudaMemsetAsync(c, 0, sizeof(float) * m * n);
    const dim3 grid((n - 1) / TILE + 1, (m - 1) / TILE + 1, SPLITS);
    sgemm_kernel<<<grid, dim3(TILE, TILE)>>>(c, a, b, m, n, k);
}
