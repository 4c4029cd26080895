// A fixed number of blocks split the arrays into equal, contiguous shares of float2s.
// variant: BLOCKS=4096 THREADS=512
// variant: BLOCKS=200 THREADS=256
// variant: BLOCKS=24 THREADS=384

#ifndef BLOCKS
#define BLOCKS 4096
#endif
#ifndef THREADS
#define THREADS 512
#endif

// A block owns one share, and a thread every THREADS-th pair of it.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t pairs = n / 2, share = (pairs + BLOCKS - 1) / BLOCKS;
    const size_t end = min(pairs, (blockIdx.x + 1) * share);
    for (size_t i = blockIdx.x * share + threadIdx.x; i < end; i += THREADS) {
        const float2 p = ((const float2 *)b)[i], q = ((const float2 *)c)[i];
        ((float2 *)a)[i] = make_float2(p.x + s * q.x, p.y + s * q.y);
    }
    if (n % 2 == 1 && blockIdx.x == 0 && threadIdx.x == 0)
        a[n - 1] = b[n - 1] + s * c[n - 1];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<BLOCKS, THREADS>>>(a, b, c, s, n);
}
