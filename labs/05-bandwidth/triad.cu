// The triad: a[i] = b[i] + s * c[i], for any n from 1 to 2^28.
//
// This gives the right answer, far below the card's bandwidth. Change anything but the signature of
// triad.
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int CHUNK = 32;

// A thread owns CHUNK consecutive elements and walks through them in order, as a CPU thread would.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t thread = (size_t)blockIdx.x * THREADS + threadIdx.x;
    const size_t first = thread * CHUNK;

    for (size_t i = first; i < first + CHUNK && i < n; i++)
        a[i] = b[i] + s * c[i];
}

// a, b and c point to GPU memory, do not overlap, and start at multiples of 256 bytes.
extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t threads = (n + CHUNK - 1) / CHUNK;
    const size_t blocks = (threads + THREADS - 1) / THREADS;
    triad_kernel<<<blocks, THREADS>>>(a, b, c, s, n);
}
