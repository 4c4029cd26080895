// A thread adds EACH float4s, and thread 0 adds up the warps' totals and makes the atomic.
// variant: THREADS=512 EACH=8
// variant: THREADS=128 EACH=1
// variant: THREADS=1024 EACH=2

#ifndef THREADS
#define THREADS 512
#endif
#ifndef EACH
#define EACH 8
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

__global__ void sum_kernel(float *out, const float *in, size_t n) {
    float total = 0;
    for (int e = 0; e < EACH; e++) {
        const size_t i = ((size_t)blockIdx.x * EACH + e) * THREADS + threadIdx.x;
        if (i < n / 4) {
            const float4 v = ((const float4 *)in)[i];
            total += (v.x + v.y) + (v.z + v.w);
        }
    }
    if (blockIdx.x == 0 && threadIdx.x < n % 4)
        total += in[n - 1 - threadIdx.x];
    total = block_sum(total);
    if (threadIdx.x == 0)
        atomicAdd(out, total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / (4 * THREADS * EACH) + 1, THREADS>>>(out, in, n);
}
