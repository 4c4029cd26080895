// A thread fetches the next coefficient from global memory while it uses the present one.
// variant: POINTS=16 THREADS=128
// variant: POINTS=4 THREADS=256
// variant: POINTS=2 THREADS=512

#ifndef POINTS
#define POINTS 16
#endif
#ifndef THREADS
#define THREADS 128
#endif

__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * POINTS + threadIdx.x;
    float points[POINTS], values[POINTS];
    for (int p = 0; p < POINTS; p++) {
        points[p] = first + p * THREADS < n ? x[first + p * THREADS] : 0;
        values[p] = c[0];
    }
    float next = c[1];
    for (int j = 1; j <= k; j++) {
        const float present = next;
        if (j < k)
            next = c[j + 1];
        for (int p = 0; p < POINTS; p++)
            values[p] = fmaf(values[p], points[p], present);
    }
    for (int p = 0; p < POINTS; p++)
        if (first + p * THREADS < n)
            y[first + p * THREADS] = values[p];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    const size_t blocks = (n + THREADS * POINTS - 1) / (THREADS * POINTS);
    polynomial_kernel<<<blocks, THREADS>>>(y, x, c, k, n);
}
