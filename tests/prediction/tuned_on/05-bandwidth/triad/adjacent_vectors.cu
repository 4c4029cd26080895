// Each thread moves several neighbouring float4s.
// variant: THREADS=128 VECTORS=2
// variant: THREADS=256 VECTORS=16
// variant: THREADS=32 VECTORS=4

#ifndef THREADS
#define THREADS 128
#endif
#ifndef VECTORS
#define VECTORS 2
#endif

// A thread owns 4 * VECTORS consecutive elements.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * 4 * VECTORS;
    if (first + 4 * VECTORS > n) {
        for (size_t i = first; i < n; i++)
            a[i] = b[i] + s * c[i];
        return;
    }
    for (int v = 0; v < VECTORS; v++) {
        const size_t i = first + 4 * v;
        const float4 p = *(const float4 *)&b[i], q = *(const float4 *)&c[i];
        *(float4 *)&a[i] = make_float4(p.x + s * q.x, p.y + s * q.y, p.z + s * q.z, p.w + s * q.w);
    }
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / (THREADS * 4 * VECTORS) + 1, THREADS>>>(a, b, c, s, n);
}
