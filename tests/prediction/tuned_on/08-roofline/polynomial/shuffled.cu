// A warp loads 32 coefficients at a time, one a lane, and passes them round by shuffles.
// variant: THREADS=256 EACH=1
// variant: THREADS=128 EACH=8

#ifndef THREADS
#define THREADS 256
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
    for (int base = 1; base <= k; base += 32) {
        const float own = c[min(base + (int)threadIdx.x % 32, k)];
        for (int j = 0; j < min(32, k + 1 - base); j++) {
            const float coefficient = __shfl_sync(0xffffffff, own, j);
            for (int e = 0; e < EACH; e++)
                values[e] = fmaf(values[e], points[e], coefficient);
        }
    }
    for (int e = 0; e < EACH; e++)
        if (first + e * THREADS < n)
            y[first + e * THREADS] = values[e];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    polynomial_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(y, x, c, k, n);
}
