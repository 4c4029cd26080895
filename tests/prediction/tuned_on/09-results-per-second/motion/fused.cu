// One kernel gives a thread EACH results, a block's width apart. A REAL of double is what 0.25
// without its f gives.
// variant: THREADS=64 EACH=1 REAL=float
// variant: THREADS=256 EACH=1 REAL=double
// variant: THREADS=1024 EACH=1 REAL=float
// variant: THREADS=128 EACH=8 REAL=float

#ifndef THREADS
#define THREADS 64
#endif
#ifndef EACH
#define EACH 1
#endif
#ifndef REAL
#define REAL float
#endif

__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    for (int e = 0; e < EACH; e++) {
        const size_t i = first + e * THREADS;
        if (i >= n)
            return;
        const float smoothed = (REAL)0.25 * (a[i] - b[i]) + (REAL)0.5 * (a[i + 1] - b[i + 1]) +
                               (REAL)0.25 * (a[i + 2] - b[i + 2]);
        out[i] = smoothed * smoothed;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(out, a, b, n);
}
