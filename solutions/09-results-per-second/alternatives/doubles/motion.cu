// Subtract, smooth and square in one kernel, for any n >= 1. a and b have n + 2 elements.
//
// The weights have no f, so the smoothing is done in doubles. An H100 has the fp64 units to hide
// that behind DRAM. A gaming card does not.
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int EACH = 4; // elements of a thread, a block's width apart

// The index of this thread's element j.
__device__ size_t element(int j) {
    return ((size_t)blockIdx.x * EACH + j) * THREADS + threadIdx.x;
}

// A block owns THREADS * EACH consecutive results. A thread loads for all of its own before it
// stores any, to keep bytes in flight.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    float smoothed[EACH];
    for (int j = 0; j < EACH; j++) {
        const size_t i = min(element(j), n - 1); // past the end, load something that exists
        const float d0 = a[i] - b[i], d1 = a[i + 1] - b[i + 1], d2 = a[i + 2] - b[i + 2];
        smoothed[j] = 0.25 * d0 + 0.5 * d1 + 0.25 * d2;
    }
    for (int j = 0; j < EACH; j++)
        if (element(j) < n)
            out[element(j)] = smoothed[j] * smoothed[j];
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    const size_t blocks = (n + THREADS * EACH - 1) / (THREADS * EACH);
    motion_kernel<<<blocks, THREADS>>>(out, a, b, n);
}
