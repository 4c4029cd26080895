// A fixed grid strides over the arrays, one float at a time.
// variant: BLOCKS=32 THREADS=1024
// variant: BLOCKS=132 THREADS=128
// variant: BLOCKS=528 THREADS=256
// variant: BLOCKS=1100 THREADS=256
// variant: BLOCKS=8192 THREADS=256

#ifndef BLOCKS
#define BLOCKS 32
#endif
#ifndef THREADS
#define THREADS 1024
#endif

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n;
         i += (size_t)gridDim.x * THREADS)
        a[i] = b[i] + s * c[i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<BLOCKS, THREADS>>>(a, b, c, s, n);
}
