// Window sums with no prefix sums: a thread adds up one window, and then slides it along.
// That takes 2 + w / EACH FLOPs for a result.
#include <stddef.h>

constexpr int THREADS = 128;
constexpr int WIDEST = 256;
constexpr int EACH = 33; // odd, so that a warp's runs start in 32 banks
constexpr int RESULTS = THREADS * EACH;

// A block owns RESULTS consecutive results, and a thread a run of EACH of those.
__global__ void slide(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[RESULTS + WIDEST];
    const size_t first = (size_t)blockIdx.x * RESULTS;

#pragma unroll
    for (int j = 0; j < EACH + WIDEST / THREADS; j++) {
        const int cell = j * THREADS + threadIdx.x;
        cells[cell] = first + cell < n + w - 1 ? in[first + cell] : 0;
    }
    __syncthreads(); // a window's cells were loaded by other threads

    float *run = &cells[threadIdx.x * EACH];
    float sums[EACH] = {0};
    for (int j = 0; j < w; j++)
        sums[0] += run[j];
#pragma unroll
    for (int j = 1; j < EACH; j++)
        sums[j] = sums[j - 1] + (run[j + w - 1] - run[j - 1]);
    __syncthreads(); // the sums replace cells that other threads' windows cover

#pragma unroll
    for (int j = 0; j < EACH; j++)
        run[j] = sums[j];
    __syncthreads(); // they are stored by other threads, so that the stores are coalesced

    for (int cell = threadIdx.x; cell < RESULTS && first + cell < n; cell += THREADS)
        out[first + cell] = cells[cell];
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    slide<<<(n + RESULTS - 1) / RESULTS, THREADS>>>(out, in, w, n);
}
