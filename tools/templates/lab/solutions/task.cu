// out[i] = s * in[i], for any n >= 1.
#include <stddef.h>

constexpr int THREADS = 256;

// A thread owns one element, so a warp's request wastes no sector.
__global__ void scale(float *out, const float *in, float s, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        out[i] = s * in[i];
}

extern "C" void run_TASKNAME(float *out, const float *in, float s, size_t n) {
    const size_t blocks = (n + THREADS - 1) / THREADS;
    scale<<<blocks, THREADS>>>(out, in, s, n);
}
