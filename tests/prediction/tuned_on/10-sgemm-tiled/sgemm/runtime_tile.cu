// The tiles are in dynamic shared memory, and the kernel takes their size from blockDim.
// variant: TILE=32 REAL=float
// variant: TILE=8 REAL=float
// variant: TILE=16 REAL=double
// variant: TILE=24 REAL=float

#ifndef TILE
#define TILE 32
#endif
#ifndef REAL
#define REAL float
#endif

// A block owns a square of c as large as itself, and a thread owns one element.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    extern __shared__ float tiles[];
    const int side = blockDim.x, x = threadIdx.x, y = threadIdx.y;
    float *as = tiles, *bs = tiles + side * side;
    const int row = blockIdx.y * side + y, col = blockIdx.x * side + x;
    REAL total = 0;
    for (int start = 0; start < k; start += side) {
        as[y * side + x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
        bs[y * side + x] = start + y < k && col < n ? b[(start + y) * n + col] : 0.0f;
        __syncthreads(); // A thread reads cells that others filled.
        for (int i = 0; i < side; i++)
            total += as[y * side + i] * bs[i * side + x];
        __syncthreads(); // The next phase overwrites the tiles.
    }
    if (row < m && col < n)
        c[row * n + col] = total;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n - 1) / TILE + 1, (m - 1) / TILE + 1);
    sgemm_kernel<<<grid, dim3(TILE, TILE), 2 * TILE * TILE * sizeof(float)>>>(c, a, b, m, n, k);
}
