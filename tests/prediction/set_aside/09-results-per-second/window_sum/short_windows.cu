// A block first works out all windows of SHORT cells, and builds each result from those.
// variant: SHORT=16 EACH=8
// variant: SHORT=4 EACH=4

#ifndef SHORT
#define SHORT 16
#endif
#ifndef EACH
#define EACH 8
#endif
#ifndef FIX
#define FIX 0
#endif

constexpr int THREADS = 256;
constexpr int RESULTS = THREADS * EACH;
constexpr int CELLS = RESULTS + 256;

__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float tile[CELLS], pieces[CELLS];
    const size_t base = (size_t)blockIdx.x * RESULTS;
    for (int i = threadIdx.x; i < CELLS; i += THREADS)
        tile[i] = base + i < n + w - 1 ? in[base + i] : 0;
    __syncthreads(); // A piece covers cells that other threads filled.
#if FIX == 1
    // The block works out the prefix sums once, and each result is a difference of two.
    constexpr int RUN = CELLS / THREADS;
    __shared__ float warp_totals[THREADS / 32];
    const int t = threadIdx.x, lane = t % 32;
    float total = 0;
    for (int j = 0; j < RUN; j++)
        total += tile[t * RUN + j];
    float so_far = total;
    for (int offset = 1; offset < 32; offset *= 2) {
        const float earlier = __shfl_up_sync(0xffffffff, so_far, offset);
        so_far += lane >= offset ? earlier : 0;
    }
    if (lane == 31)
        warp_totals[t / 32] = so_far;
    __syncthreads(); // A thread reads the totals of the warps before its own.
    so_far -= total;
    for (int warp = 0; warp < t / 32; warp++)
        so_far += warp_totals[warp];
    for (int j = 0; j < RUN; j++) {
        pieces[t * RUN + j] = so_far;
        so_far += tile[t * RUN + j];
    }
    __syncthreads(); // A window ends in the run of another thread.
    for (int i = t; i < RESULTS && base + i < n; i += THREADS)
        out[base + i] = pieces[i + w] - pieces[i];
#else
    for (int i = threadIdx.x; i + SHORT <= CELLS; i += THREADS) {
        float total = 0;
        for (int j = 0; j < SHORT; j++)
            total += tile[i + j];
        pieces[i] = total;
    }
    __syncthreads(); // A window covers pieces that other threads made.
    for (int i = threadIdx.x; i < RESULTS && base + i < n; i += THREADS) {
        float total = 0;
        int j = 0;
        for (; j + SHORT <= w; j += SHORT)
            total += pieces[i + j];
        for (; j < w; j++)
            total += tile[i + j];
        out[base + i] = total;
    }
#endif
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n + RESULTS - 1) / RESULTS, THREADS>>>(out, in, w, n);
}
