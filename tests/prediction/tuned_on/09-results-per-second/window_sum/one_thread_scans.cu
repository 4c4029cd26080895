// Each thread adds up a run of the tile, and thread 0 alone scans the totals of the runs.
// variant: THREADS=128 RUN=33
// variant: THREADS=256 RUN=16
// variant: THREADS=256 RUN=5

#ifndef THREADS
#define THREADS 128
#endif
#ifndef RUN
#define RUN 33
#endif

constexpr int CELLS = THREADS * RUN;
constexpr int RESULTS = CELLS - 256;

__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float tile[CELLS], totals[THREADS];
    const size_t base = (size_t)blockIdx.x * RESULTS;
    const int t = threadIdx.x;
    for (int j = 0; j < RUN; j++) {
        const int i = j * THREADS + t;
        tile[i] = base + i < n + w - 1 ? in[base + i] : 0;
    }
    __syncthreads(); // A run holds cells that other threads filled.
    float total = 0;
    for (int j = 0; j < RUN; j++)
        total += tile[t * RUN + j];
    totals[t] = total;
    __syncthreads(); // Thread 0 reads every total.
    if (t == 0) {
        float before = 0;
        for (int i = 0; i < THREADS; i++) {
            const float own = totals[i];
            totals[i] = before;
            before += own;
        }
    }
    __syncthreads(); // Every thread reads what thread 0 wrote.
    float so_far = totals[t];
    for (int j = 0; j < RUN; j++) {
        const float own = tile[t * RUN + j];
        tile[t * RUN + j] = so_far;
        so_far += own;
    }
    __syncthreads(); // A window ends in the run of another thread.
    for (int i = t; i < RESULTS && base + i < n; i += THREADS)
        out[base + i] = tile[i + w] - tile[i];
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n + RESULTS - 1) / RESULTS, THREADS>>>(out, in, w, n);
}
