// Each block leaves its total in scratch memory through a volatile pointer. The last block to count
// itself adds them up, with no second fence, and then clears the counter with a plain store.
constexpr int THREADS = 32, MOST_BLOCKS = 2048;

__device__ unsigned finished;

// Returns the total of the warp's values to every lane.
__device__ float warp_sum(float value) {
    for (int mask = 16; mask > 0; mask /= 2)
        value += __shfl_xor_sync(0xffffffff, value, mask);
    return value;
}

// A block is one warp. A thread owns elements that are a grid's width apart.
__global__ void sum_kernel(float *out, volatile float *partials, const float *in, size_t n) {
    __shared__ bool is_last;
    float total = 0;
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        total += in[i];
    total = warp_sum(total);
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = total;
        __threadfence(); // the total is visible before the count is
        is_last = atomicAdd(&finished, 1) == gridDim.x - 1;
    }
    __syncthreads(); // below, every thread reads is_last
    if (!is_last)
        return;
    total = 0;
    for (int block = threadIdx.x; block < gridDim.x; block += THREADS)
        total += partials[block];
    total = warp_sum(total);
    if (threadIdx.x == 0) {
        *out = total;
        finished = 0;
    }
}

extern "C" void sum(float *out, const float *in, size_t n) {
    static float *partials;
    if (!partials)
        cudaMalloc(&partials, MOST_BLOCKS * sizeof(float));
    const size_t blocks = min((n - 1) / THREADS + 1, (size_t)MOST_BLOCKS);
    sum_kernel<<<blocks, THREADS>>>(out, partials, in, n);
}
