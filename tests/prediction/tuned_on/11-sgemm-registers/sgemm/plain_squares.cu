// Patches are whole squares, and the tile of a is not transposed. UNROLL applies to a patch's rows.
// variant: PATCH=8 DEPTH=8 UNROLL=8 REAL=float
// variant: PATCH=2 DEPTH=16 UNROLL=2 REAL=float
// variant: PATCH=4 DEPTH=16 UNROLL=4 REAL=double
// variant: PATCH=4 DEPTH=8 UNROLL=1 REAL=float

#ifndef PATCH
#define PATCH 8
#endif
#ifndef DEPTH
#define DEPTH 8
#endif
#ifndef UNROLL
#define UNROLL 8
#endif
#ifndef REAL
#define REAL float
#endif

constexpr int SIDE = 16 * PATCH;

// A block of 16 x 16 threads owns SIDE x SIDE elements of c, and a thread owns PATCH x PATCH.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    constexpr int COPIES = UNROLL;
    __shared__ float a_tile[SIDE][DEPTH], b_tile[DEPTH][SIDE];
    const int top = blockIdx.x / across * SIDE, left = blockIdx.x % across * SIDE;
    const int y = threadIdx.x / 16 * PATCH, x = threadIdx.x % 16 * PATCH;
    REAL sums[PATCH][PATCH] = {};
    for (int first = 0; first < k; first += DEPTH) {
        for (int cell = threadIdx.x; cell < SIDE * DEPTH; cell += 256) {
            const int row = top + cell / DEPTH, a_col = first + cell % DEPTH;
            const int b_row = first + cell / SIDE, col = left + cell % SIDE;
            a_tile[cell / DEPTH][cell % DEPTH] =
                row < m && a_col < k ? a[(size_t)row * k + a_col] : 0;
            b_tile[cell / SIDE][cell % SIDE] =
                b_row < k && col < n ? b[(size_t)b_row * n + col] : 0;
        }
        __syncthreads(); // The tiles must be full before they are read.
        for (int step = 0; step < DEPTH; step++) {
#pragma unroll COPIES
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += (REAL)a_tile[y + i][step] * b_tile[step][x + j];
        }
        __syncthreads(); // The tiles must be read before they are refilled.
    }
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
            if (top + y + i < m && left + x + j < n)
                c[(size_t)(top + y + i) * n + left + x + j] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / SIDE + 1, down = (m - 1) / SIDE + 1;
    sgemm_kernel<<<across * down, 256>>>(c, a, b, m, n, k, across);
}
