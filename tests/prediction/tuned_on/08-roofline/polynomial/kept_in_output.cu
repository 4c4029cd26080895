// The running value is kept in y, which the compiler must assume to overlap the inputs.
// variant: THREADS=256

#ifndef THREADS
#define THREADS 256
#endif

// A thread owns one point.
__global__ void horner(float *y, const float *x, const float *c, int k, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    y[i] = c[0];
    for (int j = 1; j <= k; j++)
        y[i] = fmaf(y[i], x[i], c[j]);
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    horner<<<(n - 1) / THREADS + 1, THREADS>>>(y, x, c, k, n);
}
