// A block puts its differences in shared memory, and then smooths and squares them.
// variant: THREADS=256 EACH=1
// variant: THREADS=128 EACH=8

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 1
#endif

__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    __shared__ float d[THREADS * EACH + 2];
    const size_t first = (size_t)blockIdx.x * THREADS * EACH;
    for (int j = threadIdx.x; j < THREADS * EACH + 2 && first + j < n + 2; j += THREADS)
        d[j] = a[first + j] - b[first + j];
    __syncthreads(); // a result needs differences that other threads made
    for (int j = threadIdx.x; j < THREADS * EACH && first + j < n; j += THREADS) {
        const float smoothed = 0.25f * d[j] + 0.5f * d[j + 1] + 0.25f * d[j + 2];
        out[first + j] = smoothed * smoothed;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(out, a, b, n);
}
