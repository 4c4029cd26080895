// A thread owns a patch of HIGH x WIDE, and loads its operands from global memory through L1.
// variant: HIGH=2 WIDE=2
// variant: HIGH=4 WIDE=4
// variant: HIGH=8 WIDE=8

#ifndef HIGH
#define HIGH 2
#endif
#ifndef WIDE
#define WIDE 2
#endif

__global__ void sgemm_kernel(float *__restrict__ c, const float *__restrict__ a,
                             const float *__restrict__ b, int m, int n, int k) {
    const int top = (blockIdx.y * 8 + threadIdx.y) * HIGH,
              left = blockIdx.x * 32 * WIDE + threadIdx.x;
    float sums[HIGH][WIDE] = {};
    for (int step = 0; step < k; step++)
        for (int i = 0; i < HIGH; i++)
            for (int j = 0; j < WIDE; j++)
                sums[i][j] +=
                    a[min(top + i, m - 1) * k + step] * b[step * n + min(left + 32 * j, n - 1)];
#pragma unroll
    for (int i = 0; i < HIGH; i++)
        for (int j = 0; j < WIDE; j++)
            if (top + i < m && left + 32 * j < n)
                c[(top + i) * n + left + 32 * j] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid((n + 32 * WIDE - 1) / (32 * WIDE), (m + 8 * HIGH - 1) / (8 * HIGH));
    sgemm_kernel<<<grid, dim3(32, 8)>>>(c, a, b, m, n, k);
}
