// One kernel does all three steps, with a loop over the filter's weights.
// variant: THREADS=256 EACH=4 REAL=float
// variant: THREADS=32 EACH=1 REAL=float
// variant: THREADS=128 EACH=2 REAL=double

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 4
#endif
#ifndef REAL
#define REAL float
#endif

// With FIX=1, a thread starts all its loads before it uses any.
#ifndef FIX
#define FIX 0
#endif

// A thread owns EACH results, a block's width apart, and stores each before it starts the next.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    const REAL weights[3] = {0.25, 0.5, 0.25};
#if FIX == 1
    const size_t first = (size_t)blockIdx.x * EACH * THREADS + threadIdx.x;
    float from_a[EACH][3], from_b[EACH][3];
    for (int e = 0; e < EACH; e++) {
        const size_t i = min(first + e * THREADS, n - 1);
        for (int tap = 0; tap < 3; tap++) {
            from_a[e][tap] = a[i + tap];
            from_b[e][tap] = b[i + tap];
        }
    }
    for (int e = 0; e < EACH; e++) {
        REAL smooth = 0;
        for (int tap = 0; tap < 3; tap++)
            smooth += weights[tap] * (from_a[e][tap] - from_b[e][tap]);
        if (first + e * THREADS < n)
            out[first + e * THREADS] = smooth * smooth;
    }
#else
    for (int e = 0; e < EACH; e++) {
        const size_t i = ((size_t)blockIdx.x * EACH + e) * THREADS + threadIdx.x;
        if (i >= n)
            return;
        REAL smooth = 0;
        for (int tap = 0; tap < 3; tap++)
            smooth += weights[tap] * (a[i + tap] - b[i + tap]);
        out[i] = smooth * smooth;
    }
#endif
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, a, b, n);
}
