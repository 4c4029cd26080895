// A thread has EACH points, and the coefficients are in constant memory.
// variant: THREADS=256 EACH=1 UNROLL=1
// variant: THREADS=256 EACH=1 UNROLL=16
// variant: THREADS=256 EACH=4 UNROLL=4
// variant: THREADS=64 EACH=8 UNROLL=1
// variant: THREADS=1024 EACH=8 UNROLL=16
// variant: THREADS=128 EACH=16 UNROLL=8

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 1
#endif
#ifndef UNROLL
#define UNROLL 1
#endif

constexpr int UNROLLED = UNROLL; // a pragma does not expand macros

__constant__ float c[1025];

__global__ void polynomial_kernel(float *y, const float *x, int k, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float points[EACH], values[EACH];
    for (int e = 0; e < EACH; e++) {
        points[e] = first + e * THREADS < n ? x[first + e * THREADS] : 0;
        values[e] = c[0];
    }
#pragma unroll UNROLLED
    for (int j = 1; j <= k; j++)
        for (int e = 0; e < EACH; e++)
            values[e] = fmaf(values[e], points[e], c[j]);
    for (int e = 0; e < EACH; e++)
        if (first + e * THREADS < n)
            y[first + e * THREADS] = values[e];
}

extern "C" void polynomial(float *y, const float *x, const float *given, int k, size_t n) {
    cudaMemcpyToSymbolAsync(c, given, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    polynomial_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(y, x, k, n);
}
