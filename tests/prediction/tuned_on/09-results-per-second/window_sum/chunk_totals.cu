// A block adds up chunks of its tile first, and builds each window from whole chunks and two ends.
// variant: THREADS=256 CHUNK=16
// variant: THREADS=256 CHUNK=4

#ifndef THREADS
#define THREADS 256
#endif
#ifndef CHUNK
#define CHUNK 16
#endif

constexpr int RESULTS = 1024, CELLS = RESULTS + 256;

// A block owns RESULTS results, and a thread owns every THREADS-th of them.
__global__ void window_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[CELLS], chunks[CELLS / CHUNK];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int i = threadIdx.x; i < CELLS; i += THREADS)
        cells[i] = first + i < n + w - 1 ? in[first + i] : 0.0f;
    __syncthreads(); // A chunk holds cells that other threads loaded.
    for (int i = threadIdx.x; i < CELLS / CHUNK; i += THREADS) {
        float total = 0;
        for (int j = 0; j < CHUNK; j++)
            total += cells[i * CHUNK + j];
        chunks[i] = total;
    }
    __syncthreads(); // A window holds chunks that other threads added up.
    for (int i = threadIdx.x; i < RESULTS && first + i < n; i += THREADS) {
        float total = 0;
        int j = i;
        for (; j < i + w && j % CHUNK != 0; j++)
            total += cells[j];
        for (; j + CHUNK <= i + w; j += CHUNK)
            total += chunks[j / CHUNK];
        for (; j < i + w; j++)
            total += cells[j];
        out[first + i] = total;
    }
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
