// The coefficients are in constant memory, and loads past the end are clamped.
// variant: THREADS=128 POINTS=16 UNROLL=16
// variant: THREADS=256 POINTS=6 UNROLL=8
// variant: THREADS=64 POINTS=2 UNROLL=1

#ifndef THREADS
#define THREADS 128
#endif
#ifndef POINTS
#define POINTS 16
#endif
#ifndef UNROLL
#define UNROLL 16
#endif
// With FIX=1, a thread's elements come in runs of four, which move as float4s.
#ifndef FIX
#define FIX 0
#endif

__constant__ float coefficients[1025];

// A thread owns POINTS elements, a block's width apart.
__global__ void polynomial_kernel(float *y, const float *x, int k, size_t n) {
    constexpr int COPIES = UNROLL;
#if FIX == 1
    const size_t first = (size_t)blockIdx.x * THREADS * POINTS + 4 * threadIdx.x;
    const bool is_whole = (size_t)(blockIdx.x + 1) * THREADS * POINTS <= n;
    float points[POINTS], values[POINTS];
    if (is_whole) {
        for (int p = 0; p < POINTS; p += 4) {
            const float4 four = *(const float4 *)&x[first + p * THREADS];
            points[p] = four.x;
            points[p + 1] = four.y;
            points[p + 2] = four.z;
            points[p + 3] = four.w;
        }
    } else {
        for (int p = 0; p < POINTS; p++)
            points[p] = x[min(first + p / 4 * 4 * THREADS + p % 4, n - 1)];
    }
    for (int p = 0; p < POINTS; p++)
        values[p] = coefficients[0];
#else
    const size_t first = (size_t)blockIdx.x * THREADS * POINTS + threadIdx.x;
    float points[POINTS], values[POINTS];
    for (int p = 0; p < POINTS; p++) {
        points[p] = x[min(first + p * THREADS, n - 1)];
        values[p] = coefficients[0];
    }
#endif
#pragma unroll COPIES
    for (int j = 1; j <= k; j++)
        for (int p = 0; p < POINTS; p++)
            values[p] = fmaf(values[p], points[p], coefficients[j]);
#if FIX == 1
    if (is_whole) {
        for (int p = 0; p < POINTS; p += 4)
            *(float4 *)&y[first + p * THREADS] =
                make_float4(values[p], values[p + 1], values[p + 2], values[p + 3]);
    } else {
        for (int p = 0; p < POINTS; p++) {
            const size_t i = first + p / 4 * 4 * THREADS + p % 4;
            if (i < n)
                y[i] = values[p];
        }
    }
#else
    for (int p = 0; p < POINTS; p++)
        if (first + p * THREADS < n)
            y[first + p * THREADS] = values[p];
#endif
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    cudaMemcpyToSymbolAsync(coefficients, c, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    polynomial_kernel<<<(n - 1) / (THREADS * POINTS) + 1, THREADS>>>(y, x, k, n);
}
