// The test against n stays inside the loop over the coefficients.
// variant: THREADS=256 POINTS=4
// variant: THREADS=32 POINTS=12

#ifndef THREADS
#define THREADS 256
#endif
#ifndef POINTS
#define POINTS 4
#endif

// A thread owns POINTS elements, a block's width apart, and names x afresh in each step.
__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * POINTS + threadIdx.x;
    float values[POINTS];
    for (int p = 0; p < POINTS; p++)
        values[p] = c[0];
    for (int j = 1; j <= k; j++)
        for (int p = 0; p < POINTS; p++)
            if (first + p * THREADS < n)
                values[p] = fmaf(values[p], x[first + p * THREADS], c[j]);
    for (int p = 0; p < POINTS; p++)
        if (first + p * THREADS < n)
            y[first + p * THREADS] = values[p];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    polynomial_kernel<<<(n - 1) / (THREADS * POINTS) + 1, THREADS>>>(y, x, c, k, n);
}
