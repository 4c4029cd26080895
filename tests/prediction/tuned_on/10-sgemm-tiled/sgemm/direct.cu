// A thread computes one element from global memory. With DOWN, a warp runs down a column of c,
// which is not coalesced.
// variant: WIDE=32 HIGH=32 DOWN=0
// variant: WIDE=16 HIGH=16 DOWN=0
// variant: WIDE=32 HIGH=1 DOWN=0
// variant: WIDE=8 HIGH=8 DOWN=0
// variant: WIDE=32 HIGH=8 DOWN=1
// variant: WIDE=8 HIGH=32 DOWN=1

#ifndef WIDE
#define WIDE 32
#endif
#ifndef HIGH
#define HIGH 32
#endif
#ifndef DOWN
#define DOWN 0
#endif

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    const int x = blockIdx.x * WIDE + threadIdx.x, y = blockIdx.y * HIGH + threadIdx.y;
    const int row = DOWN ? x : y, col = DOWN ? y : x;
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const dim3 grid(((DOWN ? m : n) + WIDE - 1) / WIDE, ((DOWN ? n : m) + HIGH - 1) / HIGH);
    sgemm_kernel<<<grid, dim3(WIDE, HIGH)>>>(c, a, b, m, n, k);
}
