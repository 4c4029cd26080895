// A block copies the coefficients to shared memory, and a thread has EACH points.
// variant: THREADS=64 EACH=1
// variant: THREADS=1024 EACH=1
// variant: THREADS=256 EACH=2
// variant: THREADS=256 EACH=8

#ifndef THREADS
#define THREADS 64
#endif
#ifndef EACH
#define EACH 1
#endif

__global__ void polynomial_kernel(float *y, const float *x, const float *given, int k, size_t n) {
    __shared__ float c[1025];
    for (int j = threadIdx.x; j <= k; j += THREADS)
        c[j] = given[j];
    __syncthreads(); // below, every thread reads all of the coefficients
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float points[EACH], values[EACH];
    for (int e = 0; e < EACH; e++) {
        points[e] = first + e * THREADS < n ? x[first + e * THREADS] : 0;
        values[e] = c[0];
    }
    for (int j = 1; j <= k; j++)
        for (int e = 0; e < EACH; e++)
            values[e] = fmaf(values[e], points[e], c[j]);
    for (int e = 0; e < EACH; e++)
        if (first + e * THREADS < n)
            y[first + e * THREADS] = values[e];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    polynomial_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(y, x, c, k, n);
}
