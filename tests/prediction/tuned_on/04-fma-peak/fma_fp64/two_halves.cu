// A thread owns one element in each half of the array.
// variant: THREADS=192
// variant: THREADS=32

#ifndef THREADS
#define THREADS 192
#endif

__global__ void iterate(double *y, const double *x, double c, int steps, size_t half, size_t n) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= half)
        return;
    double low = x[i], high = i + half < n ? x[i + half] : 0;
    while (steps-- > 0) {
        low = fma(low, low, c);
        high = fma(high, high, c);
    }
    y[i] = low;
    if (i + half < n)
        y[i + half] = high;
}

extern "C" void fma_fp64(double *y, const double *x, double c, int steps, size_t n) {
    const size_t half = (n + 1) / 2;
    iterate<<<(half - 1) / THREADS + 1, THREADS>>>(y, x, c, steps, half, n);
}
