// The steps are split among launches, each of which goes on from the results of the one before.
// variant: THREADS=256 BATCH=1024
// variant: THREADS=128 BATCH=32

#ifndef THREADS
#define THREADS 256
#endif
#ifndef BATCH
#define BATCH 1024
#endif

// A thread owns one element. The arrays may be the same.
__global__ void iterate(double *y, const double *x, double c, int steps, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    double v = x[i];
    for (int step = 0; step < steps; step++)
        v = fma(v, v, c);
    y[i] = v;
}

extern "C" void fma_fp64(double *y, const double *x, double c, int steps, size_t n) {
    for (int done = 0; done < steps; done += BATCH)
        iterate<<<(n - 1) / THREADS + 1, THREADS>>>(y, done ? y : x, c, min(BATCH, steps - done),
                                                    n);
}
