// Prefix sums of a tile give the windows. The runs' totals are scanned in shared memory.
// variant: THREADS=256 RUN=15 REAL=float
// variant: THREADS=128 RUN=32 REAL=float
// variant: THREADS=512 RUN=3 REAL=double

#ifndef THREADS
#define THREADS 256
#endif
#ifndef RUN
#define RUN 15
#endif
#ifndef REAL
#define REAL float
#endif

constexpr int CELLS = THREADS * RUN, RESULTS = CELLS - 256;

// A block owns RESULTS results, and a thread scans RUN neighbouring cells.
__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ REAL cells[CELLS], totals[THREADS];
    const int t = threadIdx.x;
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int j = 0; j < RUN; j++) {
        const int i = j * THREADS + t;
        cells[i] = first + i < n + w - 1 ? in[first + i] : 0;
    }
    __syncthreads(); // A run holds cells that other threads loaded.
    REAL total = 0;
    for (int j = 0; j < RUN; j++)
        total += cells[t * RUN + j];
    totals[t] = total;
    for (int gap = 1; gap < THREADS; gap *= 2) {
        __syncthreads(); // This round reads what the last one wrote.
        const REAL earlier = t >= gap ? totals[t - gap] : 0;
        __syncthreads(); // No total may change before it has been read.
        totals[t] += earlier;
    }
    REAL so_far = totals[t] - total;
    for (int j = 0; j < RUN; j++) {
        const REAL cell = cells[t * RUN + j];
        cells[t * RUN + j] = so_far;
        so_far += cell;
    }
    __syncthreads(); // A window's ends lie in other threads' runs.
    for (int i = t; i < RESULTS && first + i < n; i += THREADS)
        out[first + i] = cells[i + w] - cells[i];
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
