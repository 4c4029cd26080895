// How much a signal has changed between two recordings, a and b: subtract, smooth, and square.
// `out` has n elements, for any n from 1 to 2^26, and a and b have n + 2.
//
// This is right, each kernel is near its roof, and the whole is slow. Change anything but the
// signature of motion.
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int EACH = 4; // elements of a thread, a block's width apart

// The index of this thread's element j.
__device__ size_t element(int j) {
    return ((size_t)blockIdx.x * EACH + j) * THREADS + threadIdx.x;
}

// Each kernel loads all of a thread's elements before it stores any, to keep bytes in flight.
__global__ void subtract(float *d, const float *a, const float *b, size_t n) {
    float values[EACH];
    for (int j = 0; j < EACH; j++) {
        const size_t i = min(element(j), n - 1); // past the end, load something that exists
        values[j] = a[i] - b[i];
    }
    for (int j = 0; j < EACH; j++)
        if (element(j) < n)
            d[element(j)] = values[j];
}

__global__ void smooth(float *s, const float *d, size_t n) {
    float values[EACH];
    for (int j = 0; j < EACH; j++) {
        const size_t i = min(element(j), n - 1);
        values[j] = 0.25f * d[i] + 0.5f * d[i + 1] + 0.25f * d[i + 2];
    }
    for (int j = 0; j < EACH; j++)
        if (element(j) < n)
            s[element(j)] = values[j];
}

__global__ void square(float *s, size_t n) {
    float values[EACH];
    for (int j = 0; j < EACH; j++)
        values[j] = element(j) < n ? s[element(j)] : 0;
    for (int j = 0; j < EACH; j++)
        if (element(j) < n)
            s[element(j)] = values[j] * values[j];
}

static size_t blocks_for(size_t n) {
    return (n + THREADS * EACH - 1) / (THREADS * EACH);
}

// Allocating is slow, so the array is kept from call to call.
static float *scratch_for(size_t n) {
    static float *scratch;
    static size_t room;
    if (n > room) {
        cudaFree(scratch);
        cudaMalloc(&scratch, n * sizeof(float));
        room = n;
    }
    return scratch;
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    float *d = scratch_for(n + 2);
    subtract<<<blocks_for(n + 2), THREADS>>>(d, a, b, n + 2);
    smooth<<<blocks_for(n), THREADS>>>(out, d, n);
    square<<<blocks_for(n), THREADS>>>(out, n);
}
