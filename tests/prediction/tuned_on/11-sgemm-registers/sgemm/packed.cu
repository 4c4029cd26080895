// A first pass packs a and b into panels padded with zeros, as a BLAS on a CPU does. The product
// then copies whole float4s with no tests.
// variant: HIGH=128 DEPTH=16
// variant: HIGH=64 DEPTH=8
// variant: HIGH=16 DEPTH=8

#ifndef HIGH
#define HIGH 128
#endif
#ifndef DEPTH
#define DEPTH 16
#endif

constexpr int WIDE = 128, THREADS = HIGH / 8 * 16;

// A thread owns one cell of the panels, which are laid out as [panel][step][SIDE].
template <int SIDE>
__global__ void pack(float *panels, const float *from, int lines, int k, int line_stride,
                     int step_stride) {
    const int step = blockIdx.x, line = blockIdx.y * SIDE + threadIdx.x;
    panels[(blockIdx.y * gridDim.x + step) * SIDE + threadIdx.x] =
        line < lines && step < k ? from[line * line_stride + step * step_stride] : 0;
}

// A block owns HIGH x WIDE of c, and a thread four squares of 4 x 4.
__global__ void __launch_bounds__(THREADS)
    multiply(float *c, const float4 *a, const float4 *b, int m, int n, int depth) {
    __shared__ __align__(16) float a_tile[DEPTH][HIGH], b_tile[DEPTH][WIDE];
    const int x = threadIdx.x % 16 * 4, y = threadIdx.x / 16 * 4;
    float sums[8][8] = {};
    for (int first = 0; first < depth; first += DEPTH) {
        for (int i = 0; i < DEPTH * HIGH / 4; i += THREADS)
            ((float4 *)a_tile)[i + threadIdx.x] =
                a[(blockIdx.y * depth + first) * (HIGH / 4) + i + threadIdx.x];
        for (int i = 0; i < DEPTH * WIDE / 4; i += THREADS)
            ((float4 *)b_tile)[i + threadIdx.x] =
                b[(blockIdx.x * depth + first) * (WIDE / 4) + i + threadIdx.x];
        __syncthreads(); // below, a thread reads cells that others filled
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++)
                    sums[i][j] += a_tile[step][y + i / 4 * (HIGH / 2) + i % 4] *
                                  b_tile[step][x + j / 4 * (WIDE / 2) + j % 4];
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
        for (int j = 0; j < 8; j++) {
            const int row = blockIdx.y * HIGH + y + i / 4 * (HIGH / 2) + i % 4;
            const int col = blockIdx.x * WIDE + x + j / 4 * (WIDE / 2) + j % 4;
            if (row < m && col < n)
                c[row * n + col] = sums[i][j];
        }
    }
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    static float *a_panels;
    static size_t room;
    const int down = (m - 1) / HIGH + 1, across = (n - 1) / WIDE + 1;
    const int depth = (k + DEPTH - 1) / DEPTH * DEPTH;
    const size_t cells = (size_t)depth * (down * HIGH + across * WIDE);
    if (cells > room) {
        cudaFree(a_panels);
        cudaMalloc(&a_panels, cells * sizeof(float));
        room = cells;
    }
    float *b_panels = a_panels + (size_t)depth * down * HIGH;
    pack<HIGH><<<dim3(depth, down), HIGH>>>(a_panels, a, m, k, k, 1);
    pack<WIDE><<<dim3(depth, across), WIDE>>>(b_panels, b, n, k, 1, n);
    multiply<<<dim3(across, down), THREADS>>>(c, (float4 *)a_panels, (float4 *)b_panels, m, n,
                                              depth);
}
