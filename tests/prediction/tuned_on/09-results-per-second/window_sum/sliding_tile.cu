// A thread slides a running sum over RUN results in a shared tile, and the block stores them from a
// second tile.
// variant: THREADS=128 RUN=31
// variant: THREADS=256 RUN=16

#ifndef THREADS
#define THREADS 128
#endif
#ifndef RUN
#define RUN 31
#endif

constexpr int RESULTS = THREADS * RUN;

__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[RESULTS + 256], results[RESULTS];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int i = threadIdx.x; i < RESULTS + 256; i += THREADS)
        cells[i] = first + i < n + w - 1 ? in[first + i] : 0;
    __syncthreads(); // below, a thread reads cells that others filled
    const int start = threadIdx.x * RUN;
    float total = 0;
    for (int j = 0; j < w; j++)
        total += cells[start + j];
    for (int i = start; i < start + RUN; i++) {
        results[i] = total;
        total += cells[i + w] - cells[i];
    }
    __syncthreads(); // below, a thread stores results that others made
    for (int i = threadIdx.x; i < RESULTS && first + i < n; i += THREADS)
        out[first + i] = results[i];
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
