// A thread adds up its whole window, from global memory or from a tile in shared memory.
// variant: THREADS=128 STAGED=0
// variant: THREADS=64 STAGED=1
// variant: THREADS=512 STAGED=1

#ifndef THREADS
#define THREADS 128
#endif
#ifndef STAGED
#define STAGED 0
#endif

__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
#if STAGED
    __shared__ float cells[THREADS + 256];
    const size_t first = (size_t)blockIdx.x * THREADS;
    for (int j = threadIdx.x; j < THREADS + w - 1 && first + j < n + w - 1; j += THREADS)
        cells[j] = in[first + j];
    __syncthreads(); // a window's cells were loaded by other threads
    const float *window = &cells[threadIdx.x];
#else
    const float *window = &in[i];
#endif
    if (i >= n)
        return;
    float total = 0;
    for (int j = 0; j < w; j++)
        total += window[j];
    out[i] = total;
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n + THREADS - 1) / THREADS, THREADS>>>(out, in, w, n);
}
