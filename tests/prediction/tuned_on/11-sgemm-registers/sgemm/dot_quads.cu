// Both tiles keep k along their rows, so a thread adds dot products of float4s to a patch of ROWS x
// COLS.
// variant: ROWS=4 COLS=4 DEPTH=32
// variant: ROWS=8 COLS=4 DEPTH=16
// variant: ROWS=2 COLS=3 DEPTH=16

#ifndef ROWS
#define ROWS 4
#endif
#ifndef COLS
#define COLS 4
#endif
#ifndef DEPTH
#define DEPTH 32
#endif

constexpr int HIGH = 16 * ROWS, WIDE = 16 * COLS;

// Returns an element of a matrix, or 0 outside it.
__device__ float at(const float *matrix, int row, int col, int rows, int cols) {
    return row < rows && col < cols ? matrix[(size_t)row * cols + col] : 0;
}

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ __align__(16) float a_tile[HIGH][DEPTH + 4], b_tile[WIDE][DEPTH + 4];
    const int top = blockIdx.x / across * HIGH, left = blockIdx.x % across * WIDE;
    const int x = threadIdx.x % 16, y = threadIdx.x / 16;
    float sums[ROWS][COLS] = {};
    for (int first = 0; first < k; first += DEPTH) {
        for (int i = threadIdx.x; i < HIGH * DEPTH; i += 256)
            a_tile[i / DEPTH][i % DEPTH] = at(a, top + i / DEPTH, first + i % DEPTH, m, k);
        for (int i = threadIdx.x; i < WIDE * DEPTH; i += 256)
            b_tile[i % WIDE][i / WIDE] = at(b, first + i / WIDE, left + i % WIDE, k, n);
        __syncthreads(); // below, a thread reads cells that others filled
        for (int step = 0; step < DEPTH; step += 4)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
#pragma unroll
                for (int j = 0; j < COLS; j++) {
                    const float4 p = *(const float4 *)&a_tile[y + 16 * i][step],
                                 q = *(const float4 *)&b_tile[x + 16 * j][step];
                    sums[i][j] =
                        fmaf(p.w, q.w, fmaf(p.z, q.z, fmaf(p.y, q.y, fmaf(p.x, q.x, sums[i][j]))));
                }
        __syncthreads(); // the next copy overwrites cells that others may be reading
    }
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLS; j++)
            if (top + y + 16 * i < m && left + x + 16 * j < n)
                c[(size_t)(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / WIDE + 1, down = (m - 1) / HIGH + 1;
    sgemm_kernel<<<across * down, 256>>>(c, a, b, m, n, k, across);
}
