// The copies are wide, the tile of a is transposed, and each patch is split into four squares.
// variant: DEPTH=16 PAD=4
// variant: DEPTH=8 PAD=0
// variant: DEPTH=32 PAD=4

#ifndef DEPTH
#define DEPTH 16
#endif
#ifndef PAD
#define PAD 4
#endif

// Returns four neighbours of a row, with zeros outside the matrix.
__device__ float4 load_four(const float *matrix, int row, int col, int rows, int cols) {
    if (row < rows && col < cols && cols % 4 == 0)
        return *(const float4 *)&matrix[row * cols + col];
    float v[4];
    for (int i = 0; i < 4; i++)
        v[i] = row < rows && col + i < cols ? matrix[row * cols + col + i] : 0.0f;
    return make_float4(v[0], v[1], v[2], v[3]);
}

// A block owns 128 x 128 of c, and a thread owns a 4 x 4 square in each quarter of that.
__global__ void __launch_bounds__(256, 2)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ __align__(16) float as[DEPTH][128 + PAD];
    __shared__ __align__(16) float bs[DEPTH][128];
    const int top = blockIdx.y * 128, left = blockIdx.x * 128;
    const int y = threadIdx.x / 16 * 4, x = threadIdx.x % 16 * 4;
    float sums[8][8] = {};
    for (int start = 0; start < k; start += DEPTH) {
#pragma unroll
        for (int copy = 0; copy < DEPTH / 8; copy++) {
            const int i = 4 * (copy * 256 + threadIdx.x), row = i / DEPTH, d = i % DEPTH;
            const float4 four = load_four(a, top + row, start + d, m, k);
            as[d][row] = four.x;
            as[d + 1][row] = four.y;
            as[d + 2][row] = four.z;
            as[d + 3][row] = four.w;
            *(float4 *)&bs[i / 128][i % 128] = load_four(b, start + i / 128, left + i % 128, k, n);
        }
        __syncthreads(); // A thread reads cells that others filled.
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++)
                    sums[i][j] += as[d][y + i / 4 * 64 + i % 4] * bs[d][x + j / 4 * 64 + j % 4];
        __syncthreads(); // The next phase overwrites the tiles.
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
#pragma unroll
        for (int j = 0; j < 8; j++) {
            const int row = top + y + i / 4 * 64 + i % 4, col = left + x + j / 4 * 64 + j % 4;
            if (row < m && col < n)
                c[row * n + col] = sums[i][j];
        }
    }
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    sgemm_kernel<<<dim3((n - 1) / 128 + 1, (m - 1) / 128 + 1), 256>>>(c, a, b, m, n, k);
}
