// out[i] = s * in[i], for any n >= 1.
//
// This gives the right answer, slowly. Change anything but the signature of the last function.
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int CHUNK = 32;

// A thread owns CHUNK consecutive elements.
__global__ void scale(float *out, const float *in, float s, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * CHUNK;
    for (size_t i = first; i < first + CHUNK && i < n; i++)
        out[i] = s * in[i];
}

extern "C" void run_TASKNAME(float *out, const float *in, float s, size_t n) {
    const size_t blocks = (n + THREADS * CHUNK - 1) / (THREADS * CHUNK);
    scale<<<blocks, THREADS>>>(out, in, s, n);
}
