// Tiles overlap by two cells, so that no thread has to fetch a halo.
// variant: THREADS=256 EACH=6
// variant: THREADS=1024 EACH=1
// variant: THREADS=32 EACH=1

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 6
#endif

constexpr int CELLS = THREADS * EACH, RESULTS = CELLS - 2;

// A block owns RESULTS results, and a thread every THREADS-th of those.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    __shared__ float d[CELLS];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int j = 0; j < EACH; j++) {
        const size_t i = min(first + j * THREADS + threadIdx.x, n + 1);
        d[j * THREADS + threadIdx.x] = a[i] - b[i];
    }
    __syncthreads(); // below, a thread reads its neighbours' differences
    for (int cell = threadIdx.x; cell < RESULTS && first + cell < n; cell += THREADS) {
        const float smoothed = 0.25f * d[cell] + 0.5f * d[cell + 1] + 0.25f * d[cell + 2];
        out[first + cell] = smoothed * smoothed;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, a, b, n);
}
