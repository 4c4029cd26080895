// A thread has EACH points, and loads every coefficient from global memory.
// variant: THREADS=32 EACH=1
// variant: THREADS=512 EACH=1
// variant: THREADS=256 EACH=2
// variant: THREADS=128 EACH=4
// variant: THREADS=256 EACH=16

#ifndef THREADS
#define THREADS 32
#endif
#ifndef EACH
#define EACH 1
#endif

__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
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
