// Threads slide a window over one tile, and leave the results in a second.
// variant: THREADS=128 RUN=33
// variant: THREADS=256 RUN=5
// variant: THREADS=64 RUN=16

#ifndef THREADS
#define THREADS 128
#endif
#ifndef RUN
#define RUN 33
#endif

constexpr int RESULTS = THREADS * RUN;

// A block owns RESULTS results, and a thread owns RUN neighbouring ones.
__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[RESULTS + 256], sums[RESULTS];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int i = threadIdx.x; i < RESULTS + w; i += THREADS)
        cells[i] = first + i < n + w - 1 ? in[first + i] : 0;
    __syncthreads(); // A window holds cells that other threads loaded.
    const int start = threadIdx.x * RUN;
    float total = 0;
    for (int j = 0; j < w; j++)
        total += cells[start + j];
    for (int j = 0; j < RUN; j++) {
        sums[start + j] = total;
        total += cells[start + j + w] - cells[start + j];
    }
    __syncthreads(); // Below, a thread stores sums that others made.
    for (int i = threadIdx.x; i < RESULTS; i += THREADS)
        if (first + i < n)
            out[first + i] = sums[i];
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
