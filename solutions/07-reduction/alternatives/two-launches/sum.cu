// The sum with no atomics and no shuffles, so that its rounding is the same on every run. One
// launch leaves a total for each block, and a second, of one block, adds those up.
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int BLOCKS = 8192;
constexpr int EACH = 8; // loads that a thread has in flight

__device__ float block_totals[BLOCKS];

// Block b owns every gridDim.x-th piece of THREADS * EACH elements, and writes totals[b].
__global__ void add_up(float *totals, const float *in, size_t n) {
    __shared__ float cells[THREADS];
    const int t = threadIdx.x;
    float total = 0;
    const size_t piece = THREADS * EACH;
    for (size_t first = blockIdx.x * piece + t; first < n; first += gridDim.x * piece)
        for (int e = 0; e < EACH; e++)
            total += first + e * THREADS < n ? in[first + e * THREADS] : 0;
    cells[t] = total;
    for (int gap = THREADS / 2; gap > 0; gap /= 2) {
        __syncthreads(); // a round reads what the one before wrote
        if (t < gap)
            cells[t] += cells[t + gap];
    }
    if (t == 0)
        totals[blockIdx.x] = cells[0];
}

extern "C" void sum(float *out, const float *in, size_t n) {
    float *totals = NULL;
    cudaGetSymbolAddress((void **)&totals, block_totals);
    const size_t pieces = (n - 1) / (THREADS * EACH) + 1;
    const int blocks = pieces < BLOCKS ? pieces : BLOCKS;
    add_up<<<blocks, THREADS>>>(totals, in, n);
    add_up<<<1, THREADS>>>(out, totals, blocks);
}
