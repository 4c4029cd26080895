// The loop takes GROUP constant coefficients in a trip, and a second loop takes the rest.
// variant: POINTS=12 GROUP=16
// variant: POINTS=3 GROUP=4
// variant: POINTS=6 GROUP=1

#ifndef POINTS
#define POINTS 12
#endif
#ifndef GROUP
#define GROUP 16
#endif

constexpr int THREADS = 192;

__constant__ float coefficients[1025];

__device__ void step(float *values, const float *points, int j) {
    for (int p = 0; p < POINTS; p++)
        values[p] = fmaf(values[p], points[p], coefficients[j]);
}

__global__ void polynomial_kernel(float *y, const float *x, int k, size_t n) {
    const size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    const size_t stride = (size_t)gridDim.x * blockDim.x;
    float points[POINTS], values[POINTS];
    for (int p = 0; p < POINTS; p++) {
        points[p] = first + p * stride < n ? x[first + p * stride] : 0;
        values[p] = coefficients[0];
    }
    int j = 1;
#pragma unroll 1
    for (; j + GROUP - 1 <= k; j += GROUP)
        for (int u = 0; u < GROUP; u++)
            step(values, points, j + u);
    for (; j <= k; j++)
        step(values, points, j);
    for (int p = 0; p < POINTS; p++)
        if (first + p * stride < n)
            y[first + p * stride] = values[p];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    cudaMemcpyToSymbolAsync(coefficients, c, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    const size_t blocks = (n + THREADS * POINTS - 1) / (THREADS * POINTS);
    polynomial_kernel<<<blocks, THREADS>>>(y, x, k, n);
}
