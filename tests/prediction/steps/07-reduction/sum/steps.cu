// Follows the handout of lab 07. Step 1 adds up each warp, step 2 adds up each block, and step 3
// gives each thread 32 elements.
// variant: STEP=1
// variant: STEP=2
// variant: STEP=3
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int EACH = STEP >= 3 ? 32 : 1;

// Returns the warp's total in lane 0.
__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

// A thread owns EACH elements, a block's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    const int lane = threadIdx.x % 32;
#if STEP >= 3
    float value = 0;
    for (int j = 0; j < EACH; j++) {
        const size_t i = first + j * THREADS;
        if (i < n)
            value += in[i];
    }
#else
    float value = first < n ? in[first] : 0;
#endif
    value = warp_sum(value);

#if STEP >= 2
    __shared__ float totals[THREADS / 32];
    const int warp = threadIdx.x / 32;
    if (lane == 0)
        totals[warp] = value;
    __syncthreads(); // Below, the first warp reads the totals of the others.
    if (warp != 0)
        return;
    value = warp_sum(lane < THREADS / 32 ? totals[lane] : 0);
#endif
    if (lane == 0)
        atomicAdd(out, value);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t blocks = (n + THREADS * EACH - 1) / (THREADS * EACH);
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<blocks, THREADS>>>(out, in, n);
}
