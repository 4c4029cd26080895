// The pipeline in one kernel that works out each difference once, and keeps it in shared memory.
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int EACH = 4;
constexpr int RESULTS = THREADS * EACH;

// A block owns RESULTS consecutive results, which need two differences more than that.
__global__ void motion_by_tiles(float *out, const float *a, const float *b, size_t n) {
    __shared__ float d[RESULTS + 2];
    const size_t first = (size_t)blockIdx.x * RESULTS;

    for (int j = 0; j <= EACH; j++) {
        const int cell = j * THREADS + threadIdx.x;
        const size_t i = min(first + cell, n + 1);
        if (j < EACH || threadIdx.x < 2)
            d[cell] = a[i] - b[i];
    }
    __syncthreads(); // a result needs the differences of the next two threads

    for (int j = 0; j < EACH; j++) {
        const int cell = j * THREADS + threadIdx.x;
        const float smoothed = 0.25f * (d[cell] + d[cell + 2]) + 0.5f * d[cell + 1];
        if (first + cell < n)
            out[first + cell] = smoothed * smoothed;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_by_tiles<<<(n + RESULTS - 1) / RESULTS, THREADS>>>(out, a, b, n);
}
