// Every window is added up in full from a tile in shared memory.
// variant: THREADS=512 REAL=float
// variant: THREADS=128 REAL=double

#ifndef THREADS
#define THREADS 512
#endif
#ifndef REAL
#define REAL float
#endif

// A block owns THREADS results, and a thread owns one of them.
__global__ void window_kernel(float *out, const float *in, int w, size_t n) {
    extern __shared__ float tile[];
    const size_t first = (size_t)blockIdx.x * THREADS;
    for (int i = threadIdx.x; i < THREADS + w - 1; i += THREADS)
        tile[i] = first + i < n + w - 1 ? in[first + i] : 0.0f;
    __syncthreads(); // A window holds cells that other threads loaded.
    REAL total = 0;
    for (int j = 0; j < w; j++)
        total += tile[threadIdx.x + j];
    if (first + threadIdx.x < n)
        out[first + threadIdx.x] = total;
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_kernel<<<(n - 1) / THREADS + 1, THREADS, (THREADS + w - 1) * sizeof(float)>>>(out, in, w,
                                                                                         n);
}
