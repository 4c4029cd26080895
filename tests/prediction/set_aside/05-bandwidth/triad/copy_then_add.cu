// The triad is a copy of b, followed by an update in place.
// variant: THREADS=512
// variant: THREADS=96

#ifndef THREADS
#define THREADS 512
#endif

// With FIX=1, one kernel does both steps.
#ifndef FIX
#define FIX 0
#endif

#if FIX == 1
// A thread owns one element.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        a[i] = b[i] + s * c[i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / THREADS + 1, THREADS>>>(a, b, c, s, n);
}
#else
// A thread owns one element.
__global__ void add_scaled(float *a, const float *c, float s, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        a[i] += s * c[i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    cudaMemcpyAsync(a, b, n * sizeof(float), cudaMemcpyDeviceToDevice);
    add_scaled<<<(n - 1) / THREADS + 1, THREADS>>>(a, c, s, n);
}
#endif
