// Each block leaves its total in an ordinary array. The block that takes the last ticket adds them
// up, with a fence on each side of the ticket.
constexpr int THREADS = 256, MOST_BLOCKS = 1024;

__device__ float partials[MOST_BLOCKS];
__device__ unsigned tickets; // atomicInc brings it back to 0 for the next call

// Returns the total of the block's values to every thread.
__device__ float block_sum(float value) {
    __shared__ float cells[THREADS];
    cells[threadIdx.x] = value;
    for (int gap = THREADS / 2; gap > 0; gap /= 2) {
        __syncthreads(); // a round reads what the one before wrote
        if (threadIdx.x < gap)
            cells[threadIdx.x] += cells[threadIdx.x + gap];
    }
    __syncthreads(); // every thread reads what thread 0 wrote
    return cells[0];
}

// A thread owns elements that are a grid's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ bool is_last;
    float total = 0;
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        total += in[i];
    total = block_sum(total);
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = total;
        __threadfence(); // the total is visible before the ticket is
        is_last = atomicInc(&tickets, gridDim.x - 1) == gridDim.x - 1;
        __threadfence(); // the other totals are read only after the ticket
    }
    __syncthreads(); // below, every thread reads is_last, and overwrites its cell
    if (!is_last)
        return;
    total = 0;
    for (int block = threadIdx.x; block < gridDim.x; block += THREADS)
        total += partials[block];
    total = block_sum(total);
    if (threadIdx.x == 0)
        *out = total;
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t blocks = min((n - 1) / THREADS + 1, (size_t)MOST_BLOCKS);
    sum_kernel<<<blocks, THREADS>>>(out, in, n);
}
