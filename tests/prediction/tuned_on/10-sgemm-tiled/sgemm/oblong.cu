// A block of HIGH x WIDE threads copies tiles DEPTH deep in loops, and sums only as far as k goes.
// variant: HIGH=8 WIDE=32 DEPTH=64
// variant: HIGH=16 WIDE=64 DEPTH=16

#ifndef HIGH
#define HIGH 8
#endif
#ifndef WIDE
#define WIDE 32
#endif
#ifndef DEPTH
#define DEPTH 64
#endif

// Returns an element of a matrix, or 0 outside it.
__device__ float at(const float *matrix, int row, int col, int rows, int cols) {
    return row < rows && col < cols ? matrix[(size_t)row * cols + col] : 0;
}

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ float a_tile[HIGH][DEPTH], b_tile[DEPTH][WIDE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x / across * HIGH + y, col = blockIdx.x % across * WIDE + x;
    float sum = 0;
    for (int first = 0; first < k; first += DEPTH) {
        for (int i = x; i < DEPTH; i += WIDE)
            a_tile[y][i] = at(a, row, first + i, m, k);
        for (int i = y; i < DEPTH; i += HIGH)
            b_tile[i][x] = at(b, first + i, col, k, n);
        __syncthreads(); // below, a thread reads cells that others filled
        for (int i = 0; i < min(DEPTH, k - first); i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads(); // the next copy overwrites cells that others may be reading
    }
    if (row < m && col < n)
        c[(size_t)row * n + col] = sum;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / WIDE + 1, down = (m - 1) / HIGH + 1;
    sgemm_kernel<<<across * down, dim3(WIDE, HIGH)>>>(c, a, b, m, n, k, across);
}
