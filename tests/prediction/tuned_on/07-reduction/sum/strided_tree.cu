// A block adds up its totals in a tree whose busy threads are packed, but whose cells are spread
// out.
// variant: THREADS=256 EACH=32
// variant: THREADS=1024 EACH=2
// variant: THREADS=128 EACH=1
// variant: THREADS=512 EACH=8

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 32
#endif

// A block owns THREADS * EACH elements, and a thread owns EACH of them, a block's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ float cells[THREADS];
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float total = 0;
    for (int e = 0; e < EACH; e++)
        if (first + e * THREADS < n)
            total += in[first + e * THREADS];
    cells[threadIdx.x] = total;
    for (int gap = 1; gap < THREADS; gap *= 2) {
        __syncthreads(); // This round reads what the last one wrote.
        const int cell = 2 * gap * threadIdx.x;
        if (cell < THREADS)
            cells[cell] += cells[cell + gap];
    }
    if (threadIdx.x == 0)
        atomicAdd(out, cells[0]);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, in, n);
}
