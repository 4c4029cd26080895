// The loop is unrolled by hand into groups of GROUP steps, and a second loop takes the rest.
// variant: THREADS=192 GROUP=8
// variant: THREADS=16 GROUP=2

#ifndef THREADS
#define THREADS 192
#endif
#ifndef GROUP
#define GROUP 8
#endif

// A thread owns one element.
__global__ void iterate(double *y, const double *x, double c, int steps, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    double v = x[i];
#pragma unroll 1
    for (; steps >= GROUP; steps -= GROUP)
        for (int j = 0; j < GROUP; j++)
            v = fma(v, v, c);
    for (; steps > 0; steps--)
        v = fma(v, v, c);
    y[i] = v;
}

extern "C" void fma_fp64(double *y, const double *x, double c, int steps, size_t n) {
    iterate<<<(n - 1) / THREADS + 1, THREADS>>>(y, x, c, steps, n);
}
