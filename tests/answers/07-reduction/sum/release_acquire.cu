// Each block leaves its total in an ordinary array, and counts itself with release order. The last
// block then loads the count with acquire order, and adds the totals up. There is no fence.
#include <cuda/atomic>

constexpr int THREADS = 256, MOST_BLOCKS = 512;

__device__ float partials[MOST_BLOCKS];
__device__ unsigned finished;

// Returns the total of the block's values to thread 0. All threads have to call it.
__device__ float block_sum(float value) {
    __shared__ float of_warp[THREADS / 32];
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = value;
    __syncthreads(); // below, thread 0 reads what the other warps wrote
    if (threadIdx.x == 0)
        for (int warp = 1; warp < THREADS / 32; warp++)
            value += of_warp[warp];
    return value;
}

// A thread owns elements that are a grid's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    float total = 0;
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        total += in[i];
    total = block_sum(total);
    if (threadIdx.x != 0)
        return;
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> count(finished);
    partials[blockIdx.x] = total;
    if (count.fetch_add(1, cuda::memory_order_release) != gridDim.x - 1)
        return;
    const unsigned blocks = count.load(cuda::memory_order_acquire);
    total = 0;
    for (unsigned block = 0; block < blocks; block++)
        total += partials[block];
    *out = total;
    count.store(0, cuda::memory_order_relaxed);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t blocks = min((n - 1) / THREADS + 1, (size_t)MOST_BLOCKS);
    sum_kernel<<<blocks, THREADS>>>(out, in, n);
}
