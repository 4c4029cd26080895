// A thread adds its elements into a shared cell, and the first warp adds up the cells.
// variant: THREADS=256 EACH=32
// variant: THREADS=512 EACH=2
// variant: THREADS=64 EACH=4

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 32
#endif

__device__ float warp_total(float value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ float cells[THREADS];
    const int t = threadIdx.x;
    cells[t] = 0;
    for (int j = 0; j < EACH; j++) {
        const size_t i = ((size_t)blockIdx.x * EACH + j) * THREADS + t;
        if (i < n)
            cells[t] += in[i];
    }
    __syncthreads(); // The first warp reads every cell.
    if (t >= 32)
        return;
    float total = 0;
    for (int j = t; j < THREADS; j += 32)
        total += cells[j];
    total = warp_total(total);
    if (t == 0)
        atomicAdd(out, total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t per_block = THREADS * EACH;
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n + per_block - 1) / per_block, THREADS>>>(out, in, n);
}
