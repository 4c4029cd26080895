// A thread loads EACH floats of both inputs, a block's width apart, and then stores its results.
// variant: THREADS=32 EACH=1
// variant: THREADS=96 EACH=1
// variant: THREADS=128 EACH=1
// variant: THREADS=1024 EACH=1
// variant: THREADS=32 EACH=8
// variant: THREADS=256 EACH=4

#ifndef THREADS
#define THREADS 32
#endif
#ifndef EACH
#define EACH 1
#endif

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float values[EACH];
    for (int e = 0; e < EACH; e++) {
        const size_t i = first + e * THREADS;
        values[e] = i < n ? b[i] + s * c[i] : 0;
    }
    for (int e = 0; e < EACH; e++)
        if (first + e * THREADS < n)
            a[first + e * THREADS] = values[e];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(a, b, c, s, n);
}
