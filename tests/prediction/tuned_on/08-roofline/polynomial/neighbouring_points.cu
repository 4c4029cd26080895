// Each thread evaluates neighbouring points, with the coefficients in constant memory.
// variant: THREADS=256 POINTS=8 UNROLL=16
// variant: THREADS=128 POINTS=2 UNROLL=1
// variant: THREADS=64 POINTS=16 UNROLL=8

#ifndef THREADS
#define THREADS 256
#endif
#ifndef POINTS
#define POINTS 8
#endif
#ifndef UNROLL
#define UNROLL 16
#endif

constexpr int STEPS_PER_TRIP = UNROLL;

__constant__ float table[1025];

// A thread owns POINTS consecutive points.
__global__ void horner(float *y, const float *x, int k, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * POINTS;
    float point[POINTS], value[POINTS];
    for (int p = 0; p < POINTS; p++) {
        point[p] = first + p < n ? x[first + p] : 0.0f;
        value[p] = table[0];
    }
#pragma unroll STEPS_PER_TRIP
    for (int j = 1; j <= k; j++)
        for (int p = 0; p < POINTS; p++)
            value[p] = fmaf(value[p], point[p], table[j]);
    for (int p = 0; p < POINTS; p++)
        if (first + p < n)
            y[first + p] = value[p];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    cudaMemcpyToSymbolAsync(table, c, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    horner<<<(n - 1) / (THREADS * POINTS) + 1, THREADS>>>(y, x, k, n);
}
