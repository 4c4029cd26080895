// A grid of BLOCKS blocks strides over the array, with two chains in each thread.
// variant: THREADS=256 BLOCKS=1024
// variant: THREADS=64 BLOCKS=80

#ifndef THREADS
#define THREADS 256
#endif
#ifndef BLOCKS
#define BLOCKS 1024
#endif

// A thread owns two neighbouring elements in each trip.
__global__ void iterate(double *y, const double *x, double c, int steps, size_t n) {
    for (size_t i = 2 * (blockIdx.x * THREADS + threadIdx.x); i < n; i += 2 * BLOCKS * THREADS) {
        double even = x[i], odd = i + 1 < n ? x[i + 1] : 0;
        for (int step = 0; step < steps; step++) {
            even = fma(even, even, c);
            odd = fma(odd, odd, c);
        }
        y[i] = even;
        if (i + 1 < n)
            y[i + 1] = odd;
    }
}

extern "C" void fma_fp64(double *y, const double *x, double c, int steps, size_t n) {
    const size_t needed = (n - 1) / (2 * THREADS) + 1;
    const int blocks = needed < BLOCKS ? needed : BLOCKS;
    iterate<<<blocks, THREADS>>>(y, x, c, steps, n);
}
