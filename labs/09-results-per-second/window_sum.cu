// out[i] = in[i] + in[i + 1] + ... + in[i + w - 1], for i from 0 to n - 1.
// `in` has n + w - 1 elements. n is anything from 1 to 2^26, and w anything from 1 to 256.
//
// This is right, has plenty of GFLOPS, and is slow. Change anything but the signature of
// window_sum.
#include <stddef.h>

constexpr int THREADS = 256;

// A thread owns one result.
__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    float total = 0;
    for (int j = 0; j < w; j++)
        total += in[i + j];
    out[i] = total;
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    const size_t blocks = (n + THREADS - 1) / THREADS;
    window_sum_kernel<<<blocks, THREADS>>>(out, in, w, n);
}
