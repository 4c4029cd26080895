// A block first sums every PIECE neighbours of its tile, and then builds each window from those
// sums.
// variant: THREADS=256 RESULTS=2048 PIECE=16
// variant: THREADS=256 RESULTS=256 PIECE=8
// variant: THREADS=128 RESULTS=1024 PIECE=4

#ifndef THREADS
#define THREADS 256
#endif
#ifndef RESULTS
#define RESULTS 2048
#endif
#ifndef PIECE
#define PIECE 16
#endif

__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float tile[RESULTS + 256 + PIECE], pieces[RESULTS + 256];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int j = threadIdx.x; j < RESULTS + 256 + PIECE; j += THREADS)
        tile[j] = first + j < n + w - 1 ? in[first + j] : 0;
    __syncthreads(); // A piece holds cells that other threads loaded.
    for (int j = threadIdx.x; j < RESULTS + 256; j += THREADS) {
        float total = 0;
        for (int i = 0; i < PIECE; i++)
            total += tile[j + i];
        pieces[j] = total;
    }
    __syncthreads(); // A window holds pieces that other threads summed.
    for (int j = threadIdx.x; j < RESULTS && first + j < n; j += THREADS) {
        float total = 0;
        int i = 0;
        for (; i + PIECE <= w; i += PIECE)
            total += pieces[j + i];
        for (; i < w; i++)
            total += tile[j + i];
        out[first + j] = total;
    }
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
