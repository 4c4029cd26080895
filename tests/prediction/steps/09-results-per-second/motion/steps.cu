// Follows the handout of lab 09. Its one step fuses the three kernels, here in the simpler way: a
// thread works out all three differences itself.
// variant: STEP=1
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int EACH = 4;

// Returns the index of this thread's element j.
__device__ size_t element(int j) {
    return ((size_t)blockIdx.x * EACH + j) * THREADS + threadIdx.x;
}

// A thread owns EACH results, a block's width apart.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    float values[EACH];
    for (int j = 0; j < EACH; j++) {
        const size_t i = min(element(j), n - 1);
        values[j] =
            0.25f * (a[i] - b[i]) + 0.5f * (a[i + 1] - b[i + 1]) + 0.25f * (a[i + 2] - b[i + 2]);
    }
    for (int j = 0; j < EACH; j++)
        if (element(j) < n)
            out[element(j)] = values[j] * values[j];
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(out, a, b, n);
}
