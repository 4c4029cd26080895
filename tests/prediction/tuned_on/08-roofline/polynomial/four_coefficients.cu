// One load of a float4 brings the coefficients of four steps.
// variant: THREADS=256 EACH=16
// variant: THREADS=128 EACH=6
// variant: THREADS=64 EACH=1

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 16
#endif

// A block owns THREADS * EACH points, and a thread every THREADS-th of those.
__global__ void polynomial_kernel(float *y, const float *x, const float *__restrict__ c, int k,
                                  size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float points[EACH], values[EACH] = {};
    for (int e = 0; e < EACH; e++)
        points[e] = x[min(first + e * THREADS, n - 1)];
    int j = 0;
    for (; j + 3 <= k; j += 4) {
        const float4 four = *(const float4 *)&c[j];
        for (int e = 0; e < EACH; e++) {
            values[e] = fmaf(values[e], points[e], four.x);
            values[e] = fmaf(values[e], points[e], four.y);
            values[e] = fmaf(values[e], points[e], four.z);
            values[e] = fmaf(values[e], points[e], four.w);
        }
    }
    for (; j <= k; j++)
        for (int e = 0; e < EACH; e++)
            values[e] = fmaf(values[e], points[e], c[j]);
    for (int e = 0; e < EACH; e++)
        if (first + e * THREADS < n)
            y[first + e * THREADS] = values[e];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    polynomial_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(y, x, c, k, n);
}
