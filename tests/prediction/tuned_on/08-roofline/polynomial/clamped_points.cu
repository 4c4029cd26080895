// The coefficients are in constant memory, and loads past the end are clamped.
// variant: THREADS=128 POINTS=16 UNROLL=16
// variant: THREADS=256 POINTS=6 UNROLL=8
// variant: THREADS=64 POINTS=2 UNROLL=1

#ifndef THREADS
#define THREADS 128
#endif
#ifndef POINTS
#define POINTS 16
#endif
#ifndef UNROLL
#define UNROLL 16
#endif

__constant__ float coefficients[1025];

// A thread owns POINTS elements, a block's width apart.
__global__ void polynomial_kernel(float *y, const float *x, int k, size_t n) {
    constexpr int COPIES = UNROLL;
    const size_t first = (size_t)blockIdx.x * THREADS * POINTS + threadIdx.x;
    float points[POINTS], values[POINTS];
    for (int p = 0; p < POINTS; p++) {
        points[p] = x[min(first + p * THREADS, n - 1)];
        values[p] = coefficients[0];
    }
#pragma unroll COPIES
    for (int j = 1; j <= k; j++)
        for (int p = 0; p < POINTS; p++)
            values[p] = fmaf(values[p], points[p], coefficients[j]);
    for (int p = 0; p < POINTS; p++)
        if (first + p * THREADS < n)
            y[first + p * THREADS] = values[p];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    cudaMemcpyToSymbolAsync(coefficients, c, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    polynomial_kernel<<<(n - 1) / (THREADS * POINTS) + 1, THREADS>>>(y, x, k, n);
}
