// A warp adds up each 32 floats as it loads them, and its lane 0 keeps the running total.
// variant: THREADS=256 ROUNDS=32
// variant: THREADS=128 ROUNDS=4
// variant: THREADS=1024 ROUNDS=2

#ifndef THREADS
#define THREADS 256
#endif
#ifndef ROUNDS
#define ROUNDS 32
#endif

__device__ float warp_total(float value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ float totals[THREADS / 32];
    float total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const size_t i = ((size_t)blockIdx.x * ROUNDS + round) * THREADS + threadIdx.x;
        total += warp_total(i < n ? in[i] : 0);
    }
    if (threadIdx.x % 32 == 0)
        totals[threadIdx.x / 32] = total;
    __syncthreads(); // Thread 0 reads the totals of the other warps.
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < THREADS / 32; warp++)
            total += totals[warp];
        atomicAdd(out, total);
    }
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t per_block = THREADS * ROUNDS;
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n + per_block - 1) / per_block, THREADS>>>(out, in, n);
}
