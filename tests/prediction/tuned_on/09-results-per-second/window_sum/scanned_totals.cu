// A tile becomes prefix sums, and the totals of its runs are scanned in shared memory.
// variant: THREADS=256 RUN=15
// variant: THREADS=256 RUN=16
// variant: THREADS=512 RUN=1
// variant: THREADS=128 RUN=9

#ifndef THREADS
#define THREADS 256
#endif
#ifndef RUN
#define RUN 15
#endif

constexpr int CELLS = THREADS * RUN, RESULTS = CELLS - 256;

// A block owns RESULTS results, and a thread scans a run of RUN cells.
__global__ void window_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[CELLS], totals[THREADS];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    const int t = threadIdx.x;
    for (int r = 0; r < RUN; r++) {
        const int i = r * THREADS + t;
        cells[i] = first + i < n + w - 1 ? in[first + i] : 0.0f;
    }
    __syncthreads(); // A run holds cells that other threads loaded.
    float total = 0;
    for (int r = 0; r < RUN; r++)
        total += cells[t * RUN + r];
    totals[t] = total;
    for (int gap = 1; gap < THREADS; gap *= 2) {
        __syncthreads(); // This round reads what the last one wrote.
        const float earlier = t >= gap ? totals[t - gap] : 0.0f;
        __syncthreads(); // All reads come before the totals change.
        totals[t] += earlier;
    }
    __syncthreads(); // A thread reads its neighbour's total.
    float so_far = t > 0 ? totals[t - 1] : 0.0f;
    for (int r = 0; r < RUN; r++) {
        const float cell = cells[t * RUN + r];
        cells[t * RUN + r] = so_far;
        so_far += cell;
    }
    __syncthreads(); // A window's ends lie in other threads' runs.
    for (int i = t; i < RESULTS && first + i < n; i += THREADS)
        out[first + i] = cells[i + w] - cells[i];
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
