// A block scans one element a thread in shared memory, with a barrier at each doubling, and
// subtracts two prefix sums.
// variant: THREADS=512
// variant: THREADS=1024

#ifndef THREADS
#define THREADS 512
#endif

constexpr int RESULTS = THREADS - 256;

__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[2][THREADS];
    const int t = threadIdx.x;
    const size_t i = (size_t)blockIdx.x * RESULTS + t;
    int now = 0;
    cells[0][t] = i < n + w - 1 ? in[i] : 0;
    __syncthreads(); // below, a thread reads cells that other threads filled
    for (int offset = 1; offset < THREADS; offset *= 2) {
        cells[now ^ 1][t] = cells[now][t] + (t >= offset ? cells[now][t - offset] : 0);
        now ^= 1;
        __syncthreads(); // the next step reads what this one wrote
    }
    if (t < RESULTS && i < n)
        out[i] = cells[now][t + w - 1] - (t > 0 ? cells[now][t - 1] : 0);
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n + RESULTS - 1) / RESULTS, THREADS>>>(out, in, w, n);
}
