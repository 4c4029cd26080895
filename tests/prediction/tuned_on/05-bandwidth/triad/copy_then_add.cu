// The triad is a copy of b, followed by an update in place.
// variant: THREADS=512
// variant: THREADS=96

#ifndef THREADS
#define THREADS 512
#endif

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
