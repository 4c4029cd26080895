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
#ifndef FIX
#define FIX 0
#endif

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t t = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
#if FIX == 2
    // A thread moves four floats at a time.
    for (size_t i = 4 * t; i + 3 < n; i += 4 * blockDim.x * gridDim.x) {
        const float4 p = *(const float4 *)&b[i];
        const float4 q = *(const float4 *)&c[i];
        *(float4 *)&a[i] = make_float4(p.x + s * q.x, p.y + s * q.y, p.z + s * q.z, p.w + s * q.w);
    }
    if (t < n % 4)
        a[n - 1 - t] = b[n - 1 - t] + s * c[n - 1 - t];
#else
    for (size_t i = 2 * t; i + 1 < n; i += 2 * blockDim.x * gridDim.x) {
        const float2 p = *(const float2 *)&b[i];
        const float2 q = *(const float2 *)&c[i];
        *(float2 *)&a[i] = make_float2(p.x + s * q.x, p.y + s * q.y);
    }
    if (t == 0 && n % 2 == 1)
        a[n - 1] = b[n - 1] + s * c[n - 1];
#endif
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
#if FIX == 1
    // The number of blocks grows with n.
    triad_kernel<<<(n + 2 * THREADS - 1) / (2 * THREADS), THREADS>>>(a, b, c, s, n);
#else
    int sms = 0;
    if (cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess)
        return;
    triad_kernel<<<sms * PER_SM, THREADS>>>(a, b, c, s, n);
#endif
}
