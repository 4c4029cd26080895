// Square tiles in shared memory with PAD spare columns, and one element a thread. With FLIP the
// tile of b is stored transposed, and SUM is the type of the sum.
// variant: SIDE=8 PAD=0 FLIP=0 SUM=float
// variant: SIDE=16 PAD=0 FLIP=0 SUM=float
// variant: SIDE=16 PAD=1 FLIP=0 SUM=float
// variant: SIDE=32 PAD=1 FLIP=0 SUM=float
// variant: SIDE=32 PAD=0 FLIP=1 SUM=float
// variant: SIDE=32 PAD=4 FLIP=1 SUM=float
// variant: SIDE=16 PAD=0 FLIP=0 SUM=double

#ifndef SIDE
#define SIDE 8
#endif
#ifndef PAD
#define PAD 0
#endif
#ifndef FLIP
#define FLIP 0
#endif
#ifndef SUM
#define SUM float
#endif

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ float a_tile[SIDE][SIDE + PAD], b_tile[SIDE][SIDE + PAD];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * SIDE + y, col = blockIdx.x * SIDE + x;
    SUM sum = 0;
    for (int first = 0; first < k; first += SIDE) {
        a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
        b_tile[FLIP ? x : y][FLIP ? y : x] =
            first + y < k && col < n ? b[(first + y) * n + col] : 0;
        __syncthreads(); // below, a thread reads cells that other threads filled
        for (int i = 0; i < SIDE; i++)
            sum += a_tile[y][i] * (FLIP ? b_tile[x][i] : b_tile[i][x]);
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
    sgemm_kernel<<<grid, dim3(SIDE, SIDE)>>>(c, a, b, m, n, k);
}
