// Each of BLOCKS blocks adds up its own slab, in sums of type REAL.
// variant: THREADS=256 BLOCKS=2048 REAL=float
// variant: THREADS=1024 BLOCKS=100 REAL=double

#ifndef THREADS
#define THREADS 256
#endif
#ifndef BLOCKS
#define BLOCKS 2048
#endif
#ifndef REAL
#define REAL float
#endif

// Returns the block's total in thread 0.
__device__ float block_sum(float value) {
    __shared__ float of_warp[THREADS / 32];
    for (int mask = 16; mask > 0; mask /= 2)
        value += __shfl_xor_sync(0xffffffff, value, mask);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = value;
    __syncthreads(); // below, thread 0 reads what every warp wrote
    if (threadIdx.x == 0)
        for (int warp = 1; warp < THREADS / 32; warp++)
            value += of_warp[warp];
    return value;
}

__global__ void sum_kernel(float *out, const float *in, size_t slab, size_t n) {
    const size_t end = min(n, (blockIdx.x + 1) * slab);
    REAL total = 0;
    for (size_t i = blockIdx.x * slab + threadIdx.x; i < end; i += blockDim.x)
        total += in[i];
    const float of_block = block_sum(total);
    if (threadIdx.x == 0)
        atomicAdd(out, of_block);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t slab = ((n - 1) / (BLOCKS * THREADS) + 1) * THREADS;
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / slab + 1, THREADS>>>(out, in, slab, n);
}
