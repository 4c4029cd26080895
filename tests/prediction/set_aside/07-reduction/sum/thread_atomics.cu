// Every thread adds its own total straight to the result.
// variant: THREADS=256 EACH=64
// variant: THREADS=128 EACH=1024

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 64
#endif

// With FIX=1, a block combines its totals, and makes one atomic addition.
#ifndef FIX
#define FIX 0
#endif

// A block owns THREADS * EACH elements, and a thread owns EACH of them, a block's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    const size_t start = (size_t)blockIdx.x * THREADS * EACH;
    const size_t end = min(start + THREADS * EACH, n);
    float total = 0;
    for (size_t i = start + threadIdx.x; i < end; i += THREADS)
        total += in[i];
#if FIX == 1
    __shared__ float warp_totals[THREADS / 32];
    for (int gap = 16; gap > 0; gap /= 2)
        total += __shfl_down_sync(0xffffffff, total, gap);
    if (threadIdx.x % 32 == 0)
        warp_totals[threadIdx.x / 32] = total;
    __syncthreads(); // The first thread reads every warp's total.
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < THREADS / 32; warp++)
            total += warp_totals[warp];
        atomicAdd(out, total);
    }
#else
    atomicAdd(out, total);
#endif
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, in, n);
}
