// One kernel calls a helper for each difference, and smooths in the type REAL.
// variant: THREADS=256 EACH=2 REAL=float
// variant: THREADS=1024 EACH=1 REAL=double
// variant: THREADS=32 EACH=1 REAL=float

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 2
#endif
#ifndef REAL
#define REAL float
#endif
// With FIX=1, a thread does all its loads before it stores any result.
#ifndef FIX
#define FIX 0
#endif

__device__ float change(const float *a, const float *b, size_t i) {
    return a[i] - b[i];
}

// A thread owns EACH results, a block's width apart.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
#if FIX == 1
    const size_t first = (size_t)blockIdx.x * EACH * THREADS + threadIdx.x;
    float smooth[EACH];
    for (int j = 0; j < EACH; j++) {
        const size_t i = min(first + j * THREADS, n - 1);
        smooth[j] = (REAL)0.25 * change(a, b, i) + (REAL)0.5 * change(a, b, i + 1) +
                    (REAL)0.25 * change(a, b, i + 2);
    }
    for (int j = 0; j < EACH; j++)
        if (first + j * THREADS < n)
            out[first + j * THREADS] = smooth[j] * smooth[j];
#else
    for (int j = 0; j < EACH; j++) {
        const size_t i = ((size_t)blockIdx.x * EACH + j) * THREADS + threadIdx.x;
        if (i >= n)
            return;
        const float smooth = (REAL)0.25 * change(a, b, i) + (REAL)0.5 * change(a, b, i + 1) +
                             (REAL)0.25 * change(a, b, i + 2);
        out[i] = smooth * smooth;
    }
#endif
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, a, b, n);
}
