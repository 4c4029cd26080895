// Each thread iterates a few neighbouring elements side by side.
// variant: THREADS=256 EACH=4 UNROLL=32
// variant: THREADS=128 EACH=2 UNROLL=1
// variant: THREADS=16 EACH=3 UNROLL=2

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 4
#endif
#ifndef UNROLL
#define UNROLL 32
#endif

constexpr int STEPS_PER_TRIP = UNROLL;

// A thread owns EACH consecutive elements.
__global__ void iterate(float *y, const float *x, float c, int steps, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * EACH;
    float v[EACH];
    for (int e = 0; e < EACH; e++)
        v[e] = first + e < n ? x[first + e] : 0.0f;
#pragma unroll STEPS_PER_TRIP
    for (int step = 0; step < steps; step++)
        for (int e = 0; e < EACH; e++)
            v[e] = fmaf(v[e], v[e], c);
    for (int e = 0; e < EACH; e++)
        if (first + e < n)
            y[first + e] = v[e];
}

extern "C" void fma_fp32(float *y, const float *x, float c, int steps, size_t n) {
    iterate<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(y, x, c, steps, n);
}
