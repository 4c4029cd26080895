// Each block takes one range of the array, and its threads finish one element at a time.
// variant: BLOCKS=1024 THREADS=256
// variant: BLOCKS=100 THREADS=256
// variant: BLOCKS=256 THREADS=64

#ifndef BLOCKS
#define BLOCKS 1024
#endif
#ifndef THREADS
#define THREADS 256
#endif

__global__ void iterate(double *y, const double *x, double c, int steps, size_t n, size_t range) {
    const size_t begin = blockIdx.x * range;
    const size_t end = min(begin + range, n);
    for (size_t i = begin + threadIdx.x; i < end; i += blockDim.x) {
        double v = x[i];
#pragma unroll 8
        for (int step = 0; step < steps; step++)
            v = fma(v, v, c);
        y[i] = v;
    }
}

extern "C" void fma_fp64(double *y, const double *x, double c, int steps, size_t n) {
    const size_t rounds = (n + BLOCKS * THREADS - 1) / (BLOCKS * THREADS);
    iterate<<<BLOCKS, THREADS>>>(y, x, c, steps, n, rounds * THREADS);
}
