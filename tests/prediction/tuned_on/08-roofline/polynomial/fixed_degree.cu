// The common degree has a kernel of its own, fully unrolled. A thread has EACH points, a grid's
// width apart.
// variant: THREADS=256 EACH=4
// variant: THREADS=1024 EACH=1
// variant: THREADS=192 EACH=6

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 4
#endif

__constant__ float coefficients[1025];

// A DEGREE of 0 means that only k tells the degree.
template <int DEGREE> __global__ void polynomial_kernel(float *y, const float *x, int k, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS + threadIdx.x,
                 stride = (size_t)gridDim.x * THREADS;
    float points[EACH], values[EACH];
    for (int e = 0; e < EACH; e++) {
        points[e] = x[min(first + e * stride, n - 1)];
        values[e] = coefficients[0];
    }
#pragma unroll
    for (int j = 1; j <= (DEGREE ? DEGREE : k); j++)
        for (int e = 0; e < EACH; e++)
            values[e] = fmaf(values[e], points[e], coefficients[j]);
    for (int e = 0; e < EACH; e++)
        if (first + e * stride < n)
            y[first + e * stride] = values[e];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    cudaMemcpyToSymbolAsync(coefficients, c, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    const size_t blocks = (n - 1) / (THREADS * EACH) + 1;
    if (k == 128)
        polynomial_kernel<128><<<blocks, THREADS>>>(y, x, k, n);
    else
        polynomial_kernel<0><<<blocks, THREADS>>>(y, x, k, n);
}
