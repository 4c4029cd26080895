// A fixed grid strides over the array, and each block adds up its share in double precision.
// variant: BLOCKS=2048 THREADS=256
// variant: BLOCKS=128 THREADS=256
// variant: BLOCKS=264 THREADS=512

#ifndef BLOCKS
#define BLOCKS 2048
#endif
#ifndef THREADS
#define THREADS 256
#endif

__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ double cells[THREADS];
    const int t = threadIdx.x;
    double total = 0;
    for (size_t i = blockIdx.x * blockDim.x + t; i < n; i += blockDim.x * gridDim.x)
        total += in[i];
    cells[t] = total;
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        __syncthreads(); // A round reads the sums of the round before.
        if (t < gap)
            cells[t] += cells[t + gap];
    }
    if (t == 0)
        atomicAdd(out, (float)cells[0]);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t needed = (n + THREADS - 1) / THREADS;
    cudaMemsetAsync(out, 0, sizeof(float));
    const int blocks = needed < BLOCKS ? needed : BLOCKS;
    sum_kernel<<<blocks, THREADS>>>(out, in, n);
}
