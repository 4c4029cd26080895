// Each thread advances a bundle of EACH values, with the steps unrolled UNROLL times.
// variant: THREADS=256 EACH=2 UNROLL=32
// variant: THREADS=128 EACH=1 UNROLL=2
// variant: THREADS=16 EACH=3 UNROLL=1

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 2
#endif
#ifndef UNROLL
#define UNROLL 32
#endif

// A thread owns EACH elements, a block's width apart.
__global__ void iterate(float *y, const float *x, float c, int steps, size_t n) {
    constexpr int COPIES = UNROLL;
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float v[EACH];
    for (int j = 0; j < EACH; j++)
        v[j] = first + j * THREADS < n ? x[first + j * THREADS] : 0;
#pragma unroll COPIES
    for (int step = 0; step < steps; step++)
        for (int j = 0; j < EACH; j++)
            v[j] = fmaf(v[j], v[j], c);
    for (int j = 0; j < EACH; j++)
        if (first + j * THREADS < n)
            y[first + j * THREADS] = v[j];
}

extern "C" void fma_fp32(float *y, const float *x, float c, int steps, size_t n) {
    iterate<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(y, x, c, steps, n);
}
