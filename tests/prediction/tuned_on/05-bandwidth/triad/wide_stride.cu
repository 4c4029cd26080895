// A fixed grid strides over the arrays in float4s, through restricted pointers.
// variant: BLOCKS=8 THREADS=1024
// variant: BLOCKS=132 THREADS=64
// variant: BLOCKS=132 THREADS=512
// variant: BLOCKS=2048 THREADS=128

#ifndef BLOCKS
#define BLOCKS 8
#endif
#ifndef THREADS
#define THREADS 1024
#endif

__global__ void triad_kernel(float *__restrict__ a, const float *__restrict__ b,
                             const float *__restrict__ c, float s, size_t n) {
    const size_t thread = (size_t)blockIdx.x * THREADS + threadIdx.x;
    for (size_t i = thread; i < n / 4; i += (size_t)gridDim.x * THREADS) {
        const float4 p = ((const float4 *)b)[i], q = ((const float4 *)c)[i];
        ((float4 *)a)[i] = make_float4(p.x + s * q.x, p.y + s * q.y, p.z + s * q.z, p.w + s * q.w);
    }
    const size_t last = n / 4 * 4 + thread;
    if (last < n)
        a[last] = b[last] + s * c[last];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<BLOCKS, THREADS>>>(a, b, c, s, n);
}
