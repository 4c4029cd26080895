// One kernel scales c into a, and a second adds b, so an element moves 20 bytes.
// variant: THREADS=128
// variant: THREADS=512

#ifndef THREADS
#define THREADS 128
#endif

__global__ void scale(float *a, const float *c, float s, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        a[i] = s * c[i];
}

__global__ void add(float *a, const float *b, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        a[i] += b[i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    scale<<<(n + THREADS - 1) / THREADS, THREADS>>>(a, c, s, n);
    add<<<(n + THREADS - 1) / THREADS, THREADS>>>(a, b, n);
}
