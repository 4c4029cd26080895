// The first block does the end of the arrays, and the last block their start.
constexpr int THREADS = 256;

// A thread owns one element.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t i = (size_t)(gridDim.x - 1 - blockIdx.x) * THREADS + threadIdx.x;
    if (i < n)
        a[i] = b[i] + s * c[i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / THREADS + 1, THREADS>>>(a, b, c, s, n);
}
