// A thread walks through EACH consecutive floats, so a warp's accesses are not coalesced.
// variant: THREADS=256 EACH=2
// variant: THREADS=256 EACH=4
// variant: THREADS=128 EACH=8
// variant: THREADS=64 EACH=64

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 2
#endif

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * EACH;
    for (size_t i = first; i < first + EACH && i < n; i++)
        a[i] = b[i] + s * c[i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(a, b, c, s, n);
}
