// A thread adds EACH elements, a warp adds those by shuffles, and each warp makes one atomic.
// variant: THREADS=256 EACH=1
// variant: THREADS=256 EACH=8
// variant: THREADS=32 EACH=32
// variant: THREADS=128 EACH=128

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 1
#endif

// Returns the warp's total in lane 0.
__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void sum_kernel(float *out, const float *in, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float total = 0;
    for (int e = 0; e < EACH; e++)
        total += first + e * THREADS < n ? in[first + e * THREADS] : 0;
    total = warp_sum(total);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(out, in, n);
}
