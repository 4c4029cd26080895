// Follows the handout of lab 09. Step 1 adds up each window from a tile, and step 2 turns the tile
// into prefix sums.
// variant: STEP=1
// variant: STEP=2
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int RUN = 17;
constexpr int RESULTS = THREADS * (RUN - 1);

// Replaces each cell with the sum of the cells before it. The whole block must call this.
__device__ void scan(float *cells) {
    __shared__ float warp_totals[THREADS / 32];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float *run = &cells[RUN * threadIdx.x];
    float total = 0;
    for (int j = 0; j < RUN; j++)
        total += run[j];

    float so_far = total;
    for (int offset = 1; offset < 32; offset *= 2) {
        const float earlier = __shfl_up_sync(0xffffffff, so_far, offset);
        so_far += lane >= offset ? earlier : 0;
    }
    if (lane == 31)
        warp_totals[warp] = so_far;
    __syncthreads(); // Below, a thread reads the totals of other warps.

    float prefix = so_far - total;
    for (int before = 0; before < warp; before++)
        prefix += warp_totals[before];
    for (int j = 0; j < RUN; j++) {
        const float value = run[j];
        run[j] = prefix;
        prefix += value;
    }
    __syncthreads(); // The caller reads prefix sums that other threads stored.
}

// A block owns RESULTS results, and a thread owns 16 of them, a block's width apart.
__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[THREADS * RUN];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int j = 0; j < RUN; j++) {
        const int cell = j * THREADS + threadIdx.x;
        cells[cell] = first + cell < n + w - 1 ? in[first + cell] : 0;
    }
    __syncthreads(); // Below, a thread reads cells that other threads filled.
    if constexpr (STEP >= 2)
        scan(cells);

    for (int j = 0; j < RUN - 1; j++) {
        const int cell = j * THREADS + threadIdx.x;
        if (first + cell < n) {
#if STEP >= 2
            out[first + cell] = cells[cell + w] - cells[cell];
#else
            float total = 0;
            for (int i = 0; i < w; i++)
                total += cells[cell + i];
            out[first + cell] = total;
#endif
        }
    }
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n + RESULTS - 1) / RESULTS, THREADS>>>(out, in, w, n);
}
