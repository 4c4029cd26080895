// A fixed grid strides over the array, and each warp combines its totals by exchanges.
// variant: THREADS=256 BLOCKS=2048 REAL=float
// variant: THREADS=128 BLOCKS=64 REAL=float
// variant: THREADS=512 BLOCKS=528 REAL=double

#ifndef THREADS
#define THREADS 256
#endif
#ifndef BLOCKS
#define BLOCKS 2048
#endif
#ifndef REAL
#define REAL float
#endif

// A thread owns elements that are a grid apart, and a warp makes one atomic addition.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    REAL total = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        total += in[i];
    for (int mask = 1; mask < 32; mask *= 2)
        total += __shfl_xor_sync(0xffffffff, total, mask);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, (float)total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<BLOCKS, THREADS>>>(out, in, n);
}
