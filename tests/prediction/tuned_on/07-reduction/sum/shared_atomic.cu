// A thread adds EACH consecutive elements, and adds that atomically to its block's total in shared
// memory.
// variant: THREADS=128 EACH=16
// variant: THREADS=256 EACH=64
// variant: THREADS=64 EACH=1024

#ifndef THREADS
#define THREADS 128
#endif
#ifndef EACH
#define EACH 16
#endif

__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ float block_total;
    if (threadIdx.x == 0)
        block_total = 0;
    __syncthreads(); // nobody may add before the total is cleared
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * EACH;
    float total = 0;
    for (size_t i = first; i < first + EACH && i < n; i++)
        total += in[i];
    atomicAdd(&block_total, total);
    __syncthreads(); // the total is complete only when all have added
    if (threadIdx.x == 0)
        atomicAdd(out, block_total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(out, in, n);
}
