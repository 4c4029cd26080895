// out[i] = s * in[i], with a grid of one size for any n >= 1.
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int BLOCKS = 1024;

// A thread owns every (BLOCKS * THREADS)th element.
__global__ void scale(float *out, const float *in, float s, size_t n) {
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n; i += BLOCKS * THREADS)
        out[i] = s * in[i];
}

extern "C" void run_TASKNAME(float *out, const float *in, float s, size_t n) {
    scale<<<BLOCKS, THREADS>>>(out, in, s, n);
}
