// A block first adds up every GROUP neighbours, and makes each window from groups and leftovers.
// variant: THREADS=256 RESULTS=1024 GROUP=16

#ifndef THREADS
#define THREADS 256
#endif
#ifndef RESULTS
#define RESULTS 1024
#endif
#ifndef GROUP
#define GROUP 16
#endif

__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[RESULTS + 256], groups[RESULTS + 256];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int i = threadIdx.x; i < RESULTS + 256; i += THREADS)
        cells[i] = first + i < n + w - 1 ? in[first + i] : 0;
    __syncthreads(); // below, a thread reads cells that others filled
    for (int i = threadIdx.x; i + GROUP <= RESULTS + 256; i += THREADS) {
        float total = 0;
        for (int j = 0; j < GROUP; j++)
            total += cells[i + j];
        groups[i] = total;
    }
    __syncthreads(); // below, a thread reads groups that others added up
    for (int i = threadIdx.x; i < RESULTS && first + i < n; i += THREADS) {
        float total = 0;
        int j = 0;
        for (; j + GROUP <= w; j += GROUP)
            total += groups[i + j];
        for (; j < w; j++)
            total += cells[i + j];
        out[first + i] = total;
    }
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
