// Threads add up neighbouring elements, and then meet in a tree whose gap doubles.
// variant: THREADS=256 EACH=8
// variant: THREADS=128 EACH=64
// variant: THREADS=512 EACH=1

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 8
#endif

// A block owns THREADS * EACH elements, and a thread owns EACH neighbours.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ float cells[THREADS];
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * EACH;
    float total = 0;
    for (size_t i = first; i < first + EACH && i < n; i++)
        total += in[i];
    cells[threadIdx.x] = total;
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads(); // This round reads what the last one wrote.
        const unsigned cell = 2 * gap * threadIdx.x;
        if (cell < blockDim.x)
            cells[cell] += cells[cell + gap];
    }
    if (threadIdx.x == 0)
        atomicAdd(out, cells[0]);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, in, n);
}
