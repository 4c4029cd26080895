// A thread finishes each of its EACH neighbouring points before it starts the next, from
// coefficients in dynamic shared memory.
// variant: THREADS=256 EACH=8
// variant: THREADS=512 EACH=2

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 8
#endif

__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
    extern __shared__ float coefficients[];
    for (int j = threadIdx.x; j <= k; j += blockDim.x)
        coefficients[j] = c[j];
    __syncthreads(); // every thread reads all of the coefficients
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * EACH;
    for (size_t i = first; i < first + EACH && i < n; i++) {
        const float point = x[i];
        float value = coefficients[0];
        for (int j = 1; j <= k; j++)
            value = fmaf(value, point, coefficients[j]);
        y[i] = value;
    }
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    polynomial_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS, (k + 1) * sizeof(float)>>>(y, x, c,
                                                                                            k, n);
}
