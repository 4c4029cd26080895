__global__ void work(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t i = blockIdx.x * 256ULL + threadIdx.x;
    if (i < n)
        a[i] = b[i] + s * c[i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    work<<<n / 256 + 1, 256>>>(a, b, c, s, n);
}
