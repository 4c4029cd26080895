// A fixed grid strides over the array and leaves a total for each block. A second launch adds those
// up.
// variant: BLOCKS=16 THREADS=1024
// variant: BLOCKS=132 THREADS=256
// variant: BLOCKS=264 THREADS=1024
// variant: BLOCKS=1200 THREADS=256

#ifndef BLOCKS
#define BLOCKS 16
#endif
#ifndef THREADS
#define THREADS 1024
#endif

// Returns the warp's total in lane 0.
__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__device__ float block_totals[BLOCKS];

__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ float warp_totals[THREADS / 32];
    float total = 0;
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n;
         i += (size_t)gridDim.x * THREADS)
        total += in[i];
    total = warp_sum(total);
    if (threadIdx.x % 32 == 0)
        warp_totals[threadIdx.x / 32] = total;
    __syncthreads(); // below, warp 0 reads what the other warps wrote
    if (threadIdx.x < 32)
        total = warp_sum(threadIdx.x < THREADS / 32 ? warp_totals[threadIdx.x] : 0);
    if (threadIdx.x == 0)
        out[blockIdx.x] = total;
}

extern "C" void sum(float *out, const float *in, size_t n) {
    float *totals;
    cudaGetSymbolAddress((void **)&totals, block_totals);
    sum_kernel<<<BLOCKS, THREADS>>>(totals, in, n);
    sum_kernel<<<1, THREADS>>>(out, totals, BLOCKS);
}
