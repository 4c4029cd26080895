// A thread takes EACH elements through the steps side by side, in a loop unrolled UNROLL times.
// variant: THREADS=256 EACH=1 UNROLL=1
// variant: THREADS=256 EACH=1 UNROLL=8
// variant: THREADS=32 EACH=2 UNROLL=16
// variant: THREADS=1024 EACH=4 UNROLL=1
// variant: THREADS=128 EACH=8 UNROLL=32

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 1
#endif
#ifndef UNROLL
#define UNROLL 1
#endif

constexpr int UNROLLED = UNROLL; // a pragma does not expand macros

__global__ void iterate(float *y, const float *x, float c, int steps, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float v[EACH];
    for (int e = 0; e < EACH; e++)
        v[e] = first + e * THREADS < n ? x[first + e * THREADS] : 0;
#pragma unroll UNROLLED
    for (int step = 0; step < steps; step++)
        for (int e = 0; e < EACH; e++)
            v[e] = fmaf(v[e], v[e], c);
    for (int e = 0; e < EACH; e++)
        if (first + e * THREADS < n)
            y[first + e * THREADS] = v[e];
}

extern "C" void fma_fp32(float *y, const float *x, float c, int steps, size_t n) {
    iterate<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(y, x, c, steps, n);
}
