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

// A thread owns EACH results, a block's width apart, and stores each before it starts the next.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    const REAL weights[3] = {0.25, 0.5, 0.25};
    for (int e = 0; e < EACH; e++) {
        const size_t i = ((size_t)blockIdx.x * EACH + e) * THREADS + threadIdx.x;
        if (i >= n)
            return;
        REAL smooth = 0;
        for (int tap = 0; tap < 3; tap++)
            smooth += weights[tap] * (a[i + tap] - b[i + tap]);
        out[i] = smooth * smooth;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, a, b, n);
}
