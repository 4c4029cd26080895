// The grid has PER_SM blocks for each SM, and a thread strides over pairs of floats.
// variant: PER_SM=16 THREADS=128
// variant: PER_SM=1 THREADS=256
// variant: PER_SM=3 THREADS=128

#ifndef PER_SM
#define PER_SM 16
#endif
#ifndef THREADS
#define THREADS 128
#endif

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t t = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = 2 * t; i + 1 < n; i += 2 * blockDim.x * gridDim.x) {
        const float2 p = *(const float2 *)&b[i];
        const float2 q = *(const float2 *)&c[i];
        *(float2 *)&a[i] = make_float2(p.x + s * q.x, p.y + s * q.y);
    }
    if (t == 0 && n % 2 == 1)
        a[n - 1] = b[n - 1] + s * c[n - 1];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    int sms = 0;
    if (cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess)
        return;
    triad_kernel<<<sms * PER_SM, THREADS>>>(a, b, c, s, n);
}
