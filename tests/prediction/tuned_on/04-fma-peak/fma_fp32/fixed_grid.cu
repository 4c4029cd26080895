// A fixed grid strides over the array, and a thread has one dependent chain at a time.
// variant: BLOCKS=132 THREADS=64
// variant: BLOCKS=64 THREADS=1024
// variant: BLOCKS=200 THREADS=256

#ifndef BLOCKS
#define BLOCKS 132
#endif
#ifndef THREADS
#define THREADS 64
#endif

__global__ void iterate(float *y, const float *x, float c, int steps, size_t n) {
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n;
         i += (size_t)gridDim.x * THREADS) {
        float v = x[i];
        for (int step = 0; step < steps; step++)
            v = fmaf(v, v, c);
        y[i] = v;
    }
}

extern "C" void fma_fp32(float *y, const float *x, float c, int steps, size_t n) {
    iterate<<<BLOCKS, THREADS>>>(y, x, c, steps, n);
}
