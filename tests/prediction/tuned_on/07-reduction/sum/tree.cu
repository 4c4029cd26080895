// A block adds one element a thread in a shared tree, and ends with an atomic. The tree picks its
// threads by a modulo (STYLE 0), by a strided index (1), or from the front (2).
// variant: THREADS=256 STYLE=0
// variant: THREADS=256 STYLE=1
// variant: THREADS=256 STYLE=2
// variant: THREADS=1024 STYLE=0
// variant: THREADS=1024 STYLE=2
// variant: THREADS=64 STYLE=2

#ifndef THREADS
#define THREADS 256
#endif
#ifndef STYLE
#define STYLE 0
#endif

__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ float cells[THREADS];
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    const unsigned t = threadIdx.x;
    cells[t] = i < n ? in[i] : 0;
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads(); // a level reads what the level before wrote
#if STYLE == 0
        if (t % (2 * step) == 0)
            cells[t] += cells[t + step];
#elif STYLE == 1
        if (2 * step * t < THREADS)
            cells[2 * step * t] += cells[2 * step * t + step];
#else
        const unsigned half = THREADS >> __ffs(step);
        if (t < half)
            cells[t] += cells[t + half];
#endif
    }
    if (t == 0)
        atomicAdd(out, cells[0]);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n + THREADS - 1) / THREADS, THREADS>>>(out, in, n);
}
