// A block keeps its points in shared memory, and its coefficients come from constant memory.
// variant: POINTS=8 THREADS=128
// variant: POINTS=2 THREADS=256
// variant: POINTS=16 THREADS=256

#ifndef POINTS
#define POINTS 8
#endif
#ifndef THREADS
#define THREADS 128
#endif

__constant__ float coefficients[1025];

__global__ void polynomial_kernel(float *y, const float *x, int k, size_t n) {
    __shared__ float points[THREADS * POINTS];
    const size_t base = (size_t)blockIdx.x * THREADS * POINTS;
    for (int i = threadIdx.x; i < THREADS * POINTS; i += THREADS)
        points[i] = base + i < n ? x[base + i] : 0;
    __syncthreads(); // A thread takes neighbouring points, which other threads loaded.
    float values[POINTS];
    for (int p = 0; p < POINTS; p++)
        values[p] = coefficients[0];
#pragma unroll 16
    for (int j = 1; j <= k; j++)
        for (int p = 0; p < POINTS; p++)
            values[p] = fmaf(values[p], points[threadIdx.x * POINTS + p], coefficients[j]);
    for (int p = 0; p < POINTS; p++)
        if (base + threadIdx.x * POINTS + p < n)
            y[base + threadIdx.x * POINTS + p] = values[p];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    cudaMemcpyToSymbolAsync(coefficients, c, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    const size_t blocks = (n + THREADS * POINTS - 1) / (THREADS * POINTS);
    polynomial_kernel<<<blocks, THREADS>>>(y, x, k, n);
}
