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

__device__ float change(const float *a, const float *b, size_t i) {
    return a[i] - b[i];
}

// A thread owns EACH results, a block's width apart.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    for (int j = 0; j < EACH; j++) {
        const size_t i = ((size_t)blockIdx.x * EACH + j) * THREADS + threadIdx.x;
        if (i >= n)
            return;
        const float smooth = (REAL)0.25 * change(a, b, i) + (REAL)0.5 * change(a, b, i + 1) +
                             (REAL)0.25 * change(a, b, i + 2);
        out[i] = smooth * smooth;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, a, b, n);
}
