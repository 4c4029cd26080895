// out[i] = in[i] + ... + in[i + w - 1], for any n >= 1 and w from 1 to 256, by prefix sums.
//
// Each thread loads its own run from global memory, so neighbours are 17 floats apart. That is not
// coalesced, but L1 keeps each sector until the thread has used all of it.
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int WARP = 32;
constexpr int WIDEST = 256;
constexpr int EACH = 17; // cells in a thread's run; odd, so that a warp's runs start in 32 banks
constexpr int CELLS = THREADS * EACH;
constexpr int RESULTS = CELLS - WIDEST; // the last one needs the cell that is w further on

// The sum of `value` over the block's threads before this one. All of them have to call it.
__device__ float sum_before(float value) {
    __shared__ float warp_totals[THREADS / WARP];
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;

    float so_far = value;
    for (int offset = 1; offset < WARP; offset *= 2) {
        const float earlier = __shfl_up_sync(0xffffffff, so_far, offset);
        so_far += lane >= offset ? earlier : 0;
    }
    if (lane == WARP - 1)
        warp_totals[warp] = so_far;
    __syncthreads(); // below, a warp reads the totals of the warps before it

    for (int other = 0; other < warp; other++)
        so_far += warp_totals[other];
    return so_far - value;
}

// A block owns RESULTS consecutive results. A thread loads and stores every THREADS-th element, and
// in between it adds up a run of EACH neighbouring cells.
__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[CELLS];
    const size_t first = (size_t)blockIdx.x * RESULTS;

    for (int j = 0; j < EACH; j++) {
        const int cell = threadIdx.x * EACH + j;
        cells[cell] = first + cell < n + w - 1 ? in[first + cell] : 0;
    }
    __syncthreads(); // a run's cells were loaded by other threads

    float *run = &cells[threadIdx.x * EACH];
    float total = 0;
    for (int j = 0; j < EACH; j++)
        total += run[j];

    float prefix = sum_before(total);
    for (int j = 0; j < EACH; j++) {
        const float value = run[j];
        run[j] = prefix;
        prefix += value;
    }
    __syncthreads(); // a result's two prefix sums were written by other threads

    for (int j = 0; j < RESULTS / THREADS; j++) {
        const int cell = j * THREADS + threadIdx.x;
        if (first + cell < n)
            out[first + cell] = cells[cell + w] - cells[cell];
    }
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    const size_t blocks = (n + RESULTS - 1) / RESULTS;
    window_sum_kernel<<<blocks, THREADS>>>(out, in, w, n);
}
