// A warp keeps a piece of each row of a in its lanes, and passes the values round by shuffles.
// variant: ROWS=8 WARPS=4
// variant: ROWS=1 WARPS=8

#ifndef ROWS
#define ROWS 8
#endif
#ifndef WARPS
#define WARPS 4
#endif

// A warp owns ROWS x 32 of c, and a lane one column of that.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    const int lane = threadIdx.x, col = blockIdx.x * 32 + lane;
    const int top = (blockIdx.y * WARPS + threadIdx.y) * ROWS;
    float totals[ROWS] = {}, held[ROWS];
    for (int first = 0; first < k; first += 32) {
        for (int r = 0; r < ROWS; r++)
            held[r] = top + r < m && first + lane < k ? a[(top + r) * k + first + lane] : 0;
#pragma unroll 8
        for (int i = 0; i < 32; i++) {
            const float right = first + i < k && col < n ? b[(first + i) * n + col] : 0;
            for (int r = 0; r < ROWS; r++)
                totals[r] += __shfl_sync(0xffffffff, held[r], i) * right;
        }
    }
    for (int r = 0; r < ROWS; r++)
        if (top + r < m && col < n)
            c[(top + r) * n + col] = totals[r];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n - 1) / 32 + 1, (m - 1) / (ROWS * WARPS) + 1);
    sgemm_kernel<<<grid, dim3(32, WARPS)>>>(c, a, b, m, n, k);
}
