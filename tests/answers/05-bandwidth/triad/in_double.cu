// Each element is computed in double precision, and rounded to a float once.
constexpr int THREADS = 256;

// A thread owns one element.
__global__ void triad_kernel(float *a, const float *b, const float *c, double s, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        a[i] = (float)(b[i] + s * c[i]);
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / THREADS + 1, THREADS>>>(a, b, c, s, n);
}
