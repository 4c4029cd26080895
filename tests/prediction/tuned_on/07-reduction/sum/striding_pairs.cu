// A grid of at most BLOCKS blocks reads float2s, and each warp does one atomic.
// variant: THREADS=256 BLOCKS=1056
// variant: THREADS=256 BLOCKS=64
// variant: THREADS=128 BLOCKS=500000

#ifndef THREADS
#define THREADS 256
#endif
#ifndef BLOCKS
#define BLOCKS 1056
#endif

// A thread owns every pair that is a whole grid from its first. Thread 0 also owns an odd element.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    const size_t thread = (size_t)blockIdx.x * THREADS + threadIdx.x;
    float total = thread == 0 && n % 2 ? in[n - 1] : 0;
    for (size_t i = thread; i < n / 2; i += (size_t)gridDim.x * THREADS) {
        const float2 pair = ((const float2 *)in)[i];
        total += pair.x + pair.y;
    }
    for (int offset = 16; offset > 0; offset /= 2)
        total += __shfl_down_sync(0xffffffff, total, offset);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t needed = n / (2 * THREADS) + 1;
    cudaMemsetAsync(out, 0, sizeof(float));
    const int blocks = needed < BLOCKS ? needed : BLOCKS;
    sum_kernel<<<blocks, THREADS>>>(out, in, n);
}
