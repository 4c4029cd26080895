// A thread moves EACH neighbouring float4s, with the cache hints for data that is used once.
// variant: THREADS=128 EACH=1
// variant: THREADS=256 EACH=4

#ifndef THREADS
#define THREADS 128
#endif
#ifndef EACH
#define EACH 1
#endif

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * 4 * EACH;
    if (first + 4 * EACH > n) {
        for (size_t i = first; i < n; i++)
            a[i] = b[i] + s * c[i];
        return;
    }
#pragma unroll
    for (int e = 0; e < EACH; e++) {
        const float4 p = __ldcs((const float4 *)&b[first] + e),
                     q = __ldcs((const float4 *)&c[first] + e);
        __stcs((float4 *)&a[first] + e,
               make_float4(p.x + s * q.x, p.y + s * q.y, p.z + s * q.z, p.w + s * q.w));
    }
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / (THREADS * 4 * EACH) + 1, THREADS>>>(a, b, c, s, n);
}
