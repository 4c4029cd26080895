// Each block adds its total to the output in a loop of atomicCAS. The loop's first guess is a plain
// load, which other blocks may overtake: the comparison then fails, and the loop tries again.
constexpr int THREADS = 256, MOST_BLOCKS = 512;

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

__device__ void add_atomically(float *to, float value) {
    int seen = *(int *)to, expected;
    do {
        expected = seen;
        seen = atomicCAS((int *)to, expected, __float_as_int(__int_as_float(expected) + value));
    } while (seen != expected);
}

// A thread owns elements that are a grid's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    float total = 0;
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        total += in[i];
    total = block_sum(total);
    if (threadIdx.x == 0)
        add_atomically(out, total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t blocks = min((n - 1) / THREADS + 1, (size_t)MOST_BLOCKS);
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<blocks, THREADS>>>(out, in, n);
}
