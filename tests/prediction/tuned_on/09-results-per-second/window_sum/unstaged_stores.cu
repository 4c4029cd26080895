// Neighbouring windows share one total, which slides along a tile. The results go straight from
// registers to global memory.
// variant: THREADS=128 RUN=31
// variant: THREADS=256 RUN=8
// variant: THREADS=192 RUN=3

#ifndef THREADS
#define THREADS 128
#endif
#ifndef RUN
#define RUN 31
#endif

// A block owns THREADS * RUN results, and a thread RUN neighbours.
__global__ void window_kernel(float *out, const float *in, int w, size_t n) {
    extern __shared__ float tile[];
    const size_t first = (size_t)blockIdx.x * THREADS * RUN;
    for (int cell = threadIdx.x; cell < THREADS * RUN + w - 1; cell += THREADS)
        tile[cell] = first + cell < n + w - 1 ? in[first + cell] : 0;
    __syncthreads(); // a window's cells were loaded by other threads
    const int start = threadIdx.x * RUN;
    float middle = 0;
    for (int j = 0; j < w - 1; j++)
        middle += tile[start + j];
    for (int j = start; j < start + RUN && first + j < n; j++) {
        middle += tile[j + w - 1];
        out[first + j] = middle;
        middle -= tile[j];
    }
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    const size_t shared_bytes = (THREADS * RUN + w) * sizeof(float);
    window_kernel<<<(n - 1) / (THREADS * RUN) + 1, THREADS, shared_bytes>>>(out, in, w, n);
}
