__global__ void work(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t i = blockIdx.x * 256ULL + threadIdx.x;
    if (i < n / 4) {
        const float4 x = ((const float4 *)b)[i], y = ((const float4 *)c)[i];
        ((float4 *)a)[i] = make_float4(x.x + s * y.x, x.y + s * y.y, x.z + s * y.z, x.w + s * y.w);
    }
    if (i < n % 4)
        a[n - 1 - i] = b[n - 1 - i] + s * c[n - 1 - i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    work<<<n / 1024 + 1, 256>>>(a, b, c, s, n);
}
// mine
