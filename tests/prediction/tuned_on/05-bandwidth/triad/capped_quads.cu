// The triad moves float4s, in a grid of at most BLOCKS blocks.
// variant: THREADS=256 BLOCKS=8192
// variant: THREADS=128 BLOCKS=132
// variant: THREADS=64 BLOCKS=40

#ifndef THREADS
#define THREADS 256
#endif
#ifndef BLOCKS
#define BLOCKS 8192
#endif

// A thread owns every float4 that is a whole grid from its first, and may own one leftover float.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t thread = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = thread; i < n / 4; i += (size_t)gridDim.x * blockDim.x) {
        const float4 p = ((const float4 *)b)[i], q = ((const float4 *)c)[i];
        ((float4 *)a)[i] = make_float4(p.x + s * q.x, p.y + s * q.y, p.z + s * q.z, p.w + s * q.w);
    }
    const size_t last = n / 4 * 4 + thread;
    if (last < n)
        a[last] = b[last] + s * c[last];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t needed = n / (4 * THREADS) + 1;
    const int blocks = needed < BLOCKS ? needed : BLOCKS;
    triad_kernel<<<blocks, THREADS>>>(a, b, c, s, n);
}
