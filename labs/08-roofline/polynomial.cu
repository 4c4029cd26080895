// y[i] = c[0] x[i]^k + c[1] x[i]^(k-1) + ... + c[k], by Horner's rule, which takes k FMAs.
// For any n up to 2^26, and k from 1 to 1024. All three arrays are in the GPU's memory.
//
// This is right, and far below the roofline. Change anything but the signature of polynomial and
// the order of an element's FMAs.
#include <stddef.h>

constexpr int THREADS = 256;

// A thread owns one element.
__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    const float point = x[i];
    float value = c[0];
    for (int j = 1; j <= k; j++)
        value = fmaf(value, point, c[j]);
    y[i] = value;
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    const size_t blocks = (n + THREADS - 1) / THREADS;
    polynomial_kernel<<<blocks, THREADS>>>(y, x, c, k, n);
}
