// Each block leaves its total in an array, and all blocks meet at a barrier made of a counter. The
// grid has one block for each SM, so all of them are resident and none waits for ever.
constexpr int THREADS = 256, MOST_BLOCKS = 1024;

__device__ float partials[MOST_BLOCKS];
__device__ unsigned arrived;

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

// Waits until every block has called it. It works once for each launch.
__device__ void wait_for_grid() {
    __syncthreads(); // thread 0 arrives for the whole block
    if (threadIdx.x == 0) {
        __threadfence(); // the block's stores are visible before its arrival is
        atomicAdd(&arrived, 1);
        while (*(volatile unsigned *)&arrived < gridDim.x) {
        }
        __threadfence(); // the other blocks' stores are read only after they have arrived
    }
    __syncthreads(); // no thread goes on before thread 0 does
}

// A thread owns elements that are a grid's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    float total = 0;
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        total += in[i];
    total = block_sum(total);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = total;
    wait_for_grid();
    if (blockIdx.x != 0)
        return;
    total = 0;
    for (int block = threadIdx.x; block < gridDim.x; block += THREADS)
        total += partials[block];
    total = block_sum(total);
    if (threadIdx.x == 0)
        *out = total;
}

extern "C" void sum(float *out, const float *in, size_t n) {
    int sms = 0;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    void *counter = nullptr;
    cudaGetSymbolAddress(&counter, arrived);
    cudaMemsetAsync(counter, 0, sizeof(unsigned));
    sum_kernel<<<min(sms, MOST_BLOCKS), THREADS>>>(out, in, n);
}
