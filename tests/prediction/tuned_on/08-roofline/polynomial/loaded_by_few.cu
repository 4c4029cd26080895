// The first LOADERS threads copy the coefficients to dynamic shared memory.
// variant: THREADS=256 POINTS=8 LOADERS=256
// variant: THREADS=512 POINTS=2 LOADERS=32
// variant: THREADS=128 POINTS=1 LOADERS=1

#ifndef THREADS
#define THREADS 256
#endif
#ifndef POINTS
#define POINTS 8
#endif
#ifndef LOADERS
#define LOADERS 256
#endif

// A thread owns POINTS elements, a whole grid apart.
__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
    extern __shared__ float coefficients[];
    if (threadIdx.x < LOADERS)
        for (int j = threadIdx.x; j <= k; j += LOADERS)
            coefficients[j] = c[j];
    __syncthreads(); // Below, every thread reads all the coefficients.
    const size_t first = (size_t)blockIdx.x * THREADS + threadIdx.x,
                 gap = (size_t)gridDim.x * THREADS;
    float points[POINTS], values[POINTS];
    for (int p = 0; p < POINTS; p++) {
        points[p] = first + p * gap < n ? x[first + p * gap] : 0;
        values[p] = coefficients[0];
    }
    for (int j = 1; j <= k; j++)
        for (int p = 0; p < POINTS; p++)
            values[p] = fmaf(values[p], points[p], coefficients[j]);
    for (int p = 0; p < POINTS; p++)
        if (first + p * gap < n)
            y[first + p * gap] = values[p];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    polynomial_kernel<<<(n - 1) / (THREADS * POINTS) + 1, THREADS, (k + 1) * sizeof(float)>>>(
        y, x, c, k, n);
}
