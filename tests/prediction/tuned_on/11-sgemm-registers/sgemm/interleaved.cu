// A thread's results are 16 rows and 16 columns apart, and all accesses are single floats.
// RESIDENT is the number of blocks that the launch bounds ask an SM to hold.
// variant: DOWN=8 ACROSS=8 DEPTH=16 RESIDENT=2
// variant: DOWN=6 ACROSS=4 DEPTH=32 RESIDENT=1
// variant: DOWN=8 ACROSS=8 DEPTH=8 RESIDENT=4
// variant: DOWN=2 ACROSS=1 DEPTH=4 RESIDENT=1

#ifndef DOWN
#define DOWN 8
#endif
#ifndef ACROSS
#define ACROSS 8
#endif
#ifndef DEPTH
#define DEPTH 16
#endif
#ifndef RESIDENT
#define RESIDENT 2
#endif

constexpr int HIGH = 16 * DOWN, WIDE = 16 * ACROSS;

// A block of 16 x 16 threads owns HIGH x WIDE of c, and a thread DOWN x ACROSS results.
__global__ void __launch_bounds__(256, RESIDENT)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ float a_tile[HIGH][DEPTH], b_tile[DEPTH][WIDE];
    const int x = threadIdx.x % 16, y = threadIdx.x / 16;
    const int top = blockIdx.y * HIGH, left = blockIdx.x * WIDE;
    float sums[DOWN][ACROSS] = {};
    for (int first = 0; first < k; first += DEPTH) {
        for (int i = threadIdx.x; i < HIGH * DEPTH; i += 256) {
            const int row = top + i / DEPTH, col = first + i % DEPTH;
            a_tile[i / DEPTH][i % DEPTH] = row < m && col < k ? a[row * k + col] : 0;
        }
        for (int i = threadIdx.x; i < DEPTH * WIDE; i += 256) {
            const int row = first + i / WIDE, col = left + i % WIDE;
            b_tile[i / WIDE][i % WIDE] = row < k && col < n ? b[row * n + col] : 0;
        }
        __syncthreads(); // below, a thread reads cells that others filled
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < DOWN; i++)
                for (int j = 0; j < ACROSS; j++)
                    sums[i][j] += a_tile[y + 16 * i][step] * b_tile[step][x + 16 * j];
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
#pragma unroll
    for (int i = 0; i < DOWN; i++)
        for (int j = 0; j < ACROSS; j++)
            if (top + y + 16 * i < m && left + x + 16 * j < n)
                c[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    sgemm_kernel<<<dim3((n - 1) / WIDE + 1, (m - 1) / HIGH + 1), 256>>>(c, a, b, m, n, k);
}
