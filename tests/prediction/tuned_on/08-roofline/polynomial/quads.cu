// A thread has QUADS float4s of points, and fetches four coefficients with each load.
// variant: THREADS=128 QUADS=2
// variant: THREADS=256 QUADS=1
// variant: THREADS=64 QUADS=4

#ifndef THREADS
#define THREADS 128
#endif
#ifndef QUADS
#define QUADS 2
#endif

__device__ float4 advance(float4 v, float4 p, float c) {
    return make_float4(fmaf(v.x, p.x, c), fmaf(v.y, p.y, c), fmaf(v.z, p.z, c), fmaf(v.w, p.w, c));
}

__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
    const size_t first = 4 * ((size_t)blockIdx.x * THREADS * QUADS + threadIdx.x);
    float4 points[QUADS], values[QUADS];
    for (int q = 0; q < QUADS; q++) {
        const size_t i = first + 4 * q * THREADS;
        points[q] = i + 4 <= n ? *(const float4 *)&x[i] : make_float4(0, 0, 0, 0);
        values[q] = make_float4(0, 0, 0, 0);
    }
    int j = 0;
#pragma unroll 4
    for (; j + 3 <= k; j += 4) {
        const float4 four = *(const float4 *)&c[j];
        for (int q = 0; q < QUADS; q++) {
            values[q] = advance(values[q], points[q], four.x);
            values[q] = advance(values[q], points[q], four.y);
            values[q] = advance(values[q], points[q], four.z);
            values[q] = advance(values[q], points[q], four.w);
        }
    }
    for (; j <= k; j++)
        for (int q = 0; q < QUADS; q++)
            values[q] = advance(values[q], points[q], c[j]);
    for (int q = 0; q < QUADS; q++)
        if (first + 4 * q * THREADS + 4 <= n)
            *(float4 *)&y[first + 4 * q * THREADS] = values[q];

    if (blockIdx.x == 0 && threadIdx.x < n % 4) {
        const size_t i = n - 1 - threadIdx.x;
        float value = c[0];
        for (j = 1; j <= k; j++)
            value = fmaf(value, x[i], c[j]);
        y[i] = value;
    }
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    polynomial_kernel<<<(n - 1) / (4 * THREADS * QUADS) + 1, THREADS>>>(y, x, c, k, n);
}
