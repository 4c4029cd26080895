// A block first works out all windows of SHORT cells, and builds each result from those.
// variant: SHORT=16 EACH=8
// variant: SHORT=4 EACH=4

#ifndef SHORT
#define SHORT 16
#endif
#ifndef EACH
#define EACH 8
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
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n + RESULTS - 1) / RESULTS, THREADS>>>(out, in, w, n);
}
