// Blocks write their totals to an array, and the last one to finish adds those up.
// variant: BLOCKS=1056 THREADS=256 REAL=float
// variant: BLOCKS=528 THREADS=512 REAL=double
// variant: BLOCKS=64 THREADS=128 REAL=float

#ifndef BLOCKS
#define BLOCKS 1056
#endif
#ifndef THREADS
#define THREADS 256
#endif
#ifndef REAL
#define REAL float
#endif

__device__ volatile REAL totals[BLOCKS];
__device__ unsigned finished;

// Returns the block's total to thread 0.
__device__ REAL block_sum(REAL value) {
    __shared__ REAL of_warp[THREADS / 32];
    for (int mask = 1; mask < 32; mask *= 2)
        value += __shfl_xor_sync(0xffffffff, value, mask);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = value;
    __syncthreads(); // below, thread 0 reads what the other warps wrote
    if (threadIdx.x == 0)
        for (int warp = 1; warp < THREADS / 32; warp++)
            value += of_warp[warp];
    return value;
}

// A thread owns float4s that are a grid's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ bool is_last;
    const size_t thread = blockIdx.x * THREADS + threadIdx.x;
    REAL total = thread < n % 4 ? in[n - 1 - thread] : 0;
    for (size_t i = thread; i < n / 4; i += BLOCKS * THREADS) {
        const float4 four = ((const float4 *)in)[i];
        total += (REAL)four.x + four.y + four.z + four.w;
    }
    total = block_sum(total);
    if (threadIdx.x == 0) {
        totals[blockIdx.x] = total;
        __threadfence();
        is_last = atomicInc(&finished, BLOCKS - 1) == BLOCKS - 1;
    }
    __syncthreads(); // below, every thread reads is_last and may overwrite of_warp
    if (!is_last)
        return;
    total = 0;
    for (int i = threadIdx.x; i < BLOCKS; i += THREADS)
        total += totals[i];
    total = block_sum(total);
    if (threadIdx.x == 0)
        *out = total;
}

extern "C" void sum(float *out, const float *in, size_t n) {
    sum_kernel<<<BLOCKS, THREADS>>>(out, in, n);
}
