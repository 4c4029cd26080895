// Takes the sine and the cosine of each element. A thread owns one element.
__global__ void waves_kernel(float *sines, float *cosines, const float *x, size_t n) {
    const size_t i = blockIdx.x * 256ULL + threadIdx.x;
    if (i < n) {
        sines[i] = sinf(x[i]);
        cosines[i] = cosf(x[i]);
    }
}

extern "C" void waves(float *sines, float *cosines, const float *x, size_t n) {
    waves_kernel<<<(n + 255) / 256, 256>>>(sines, cosines, x, n);
}
