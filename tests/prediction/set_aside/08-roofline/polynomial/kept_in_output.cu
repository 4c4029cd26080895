// The running value is kept in y, which the compiler must assume to overlap the inputs.
// variant: THREADS=256

#ifndef THREADS
#define THREADS 256
#endif

// With FIX=1, a block loads its points and the coefficients into shared memory once.
#ifndef FIX
#define FIX 0
#endif

// A thread owns one point.
__global__ void horner(float *y, const float *x, const float *c, int k, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
#if FIX == 1
    __shared__ float points[THREADS], table[1025];
    points[threadIdx.x] = i < n ? x[i] : 0.0f;
    for (int j = threadIdx.x; j <= k; j += THREADS)
        table[j] = c[j];
    __syncthreads(); // Every thread reads the whole table.
    if (i >= n)
        return;
    y[i] = table[0];
    for (int j = 1; j <= k; j++)
        y[i] = fmaf(y[i], points[threadIdx.x], table[j]);
#else
    if (i >= n)
        return;
    y[i] = c[0];
    for (int j = 1; j <= k; j++)
        y[i] = fmaf(y[i], x[i], c[j]);
#endif
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    horner<<<(n - 1) / THREADS + 1, THREADS>>>(y, x, c, k, n);
}
