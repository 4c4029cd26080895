// A thread slides a running sum over EACH consecutive results, straight from global memory.
// variant: THREADS=256 EACH=4
// variant: THREADS=128 EACH=31
// variant: THREADS=128 EACH=256

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 4
#endif

__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * EACH;
    if (first >= n)
        return;
    float total = 0;
    for (int j = 0; j < w; j++)
        total += in[first + j];
    out[first] = total;
    for (size_t i = first + 1; i < first + EACH && i < n; i++) {
        total += in[i + w - 1] - in[i - 1];
        out[i] = total;
    }
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(out, in, w, n);
}
