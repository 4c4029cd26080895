// The triad moves a float2 with each access, in a grid of at most BLOCKS blocks.
// variant: THREADS=256 BLOCKS=1000000
// variant: THREADS=256 BLOCKS=256
// variant: THREADS=64 BLOCKS=132
// variant: THREADS=1024 BLOCKS=1024

#ifndef THREADS
#define THREADS 256
#endif
#ifndef BLOCKS
#define BLOCKS 1000000
#endif

// A thread owns pairs that are a grid apart. The first thread also owns an odd last element.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t thread = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = thread; i < n / 2; i += (size_t)gridDim.x * blockDim.x) {
        const float2 p = ((const float2 *)b)[i], q = ((const float2 *)c)[i];
        ((float2 *)a)[i] = make_float2(p.x + s * q.x, p.y + s * q.y);
    }
    if (thread == 0 && n % 2)
        a[n - 1] = b[n - 1] + s * c[n - 1];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t blocks = min(n / 2 / THREADS + 1, (size_t)BLOCKS);
    triad_kernel<<<blocks, THREADS>>>(a, b, c, s, n);
}
