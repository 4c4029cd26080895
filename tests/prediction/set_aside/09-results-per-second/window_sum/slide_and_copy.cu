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
// FIX=1 starts all of a thread's loads first. FIX=2 adds up each run once, for all its windows.
#ifndef FIX
#define FIX 0
#endif

constexpr int RESULTS = THREADS * RUN;

// A block owns RESULTS results, and a thread owns RUN neighbouring ones.
__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[RESULTS + 256], sums[RESULTS];
    const size_t first = (size_t)blockIdx.x * RESULTS;
#if FIX == 1
    constexpr int LOADS = (RESULTS + 255) / THREADS + 1;
    float values[LOADS];
    for (int j = 0; j < LOADS; j++)
        values[j] = in[min(first + j * THREADS + threadIdx.x, n + w - 2)];
    for (int j = 0; j < LOADS; j++)
        if (j * THREADS + threadIdx.x < RESULTS + 256)
            cells[j * THREADS + threadIdx.x] = values[j];
#else
    for (int i = threadIdx.x; i < RESULTS + w; i += THREADS)
        cells[i] = first + i < n + w - 1 ? in[first + i] : 0;
#endif
    __syncthreads(); // A window holds cells that other threads loaded.
    const int start = threadIdx.x * RUN;
    float total = 0;
#if FIX == 2
    __shared__ float run_totals[THREADS + 256 / RUN];
    const int whole_runs = w / RUN;
    for (int run = threadIdx.x; run < THREADS + whole_runs; run += THREADS) {
        float run_total = 0;
        for (int j = 0; j < RUN; j++)
            run_total += cells[run * RUN + j];
        run_totals[run] = run_total;
    }
    __syncthreads(); // A window holds runs that other threads added up.
    for (int j = 0; j < whole_runs; j++)
        total += run_totals[threadIdx.x + j];
    for (int j = whole_runs * RUN; j < w; j++)
        total += cells[start + j];
#else
    for (int j = 0; j < w; j++)
        total += cells[start + j];
#endif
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
