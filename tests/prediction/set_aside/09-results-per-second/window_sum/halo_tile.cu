// Every window is added up in full from a tile in shared memory.
// variant: THREADS=512 REAL=float
// variant: THREADS=128 REAL=double

#ifndef THREADS
#define THREADS 512
#endif
#ifndef REAL
#define REAL float
#endif

// With FIX=1, a thread works out one window in full, and slides it to get the next ones.
#ifndef FIX
#define FIX 0
#endif

#if FIX == 1
constexpr int RUN = 15,
              RESULTS = THREADS * RUN; // An odd run keeps a warp's reads in different banks.

// A block owns RESULTS results, and a thread owns RUN consecutive ones.
__global__ void window_kernel(float *out, const float *in, int w, size_t n) {
    extern __shared__ float tile[];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int i = threadIdx.x; i < RESULTS + w - 1; i += THREADS)
        tile[i] = first + i < n + w - 1 ? in[first + i] : 0.0f;
    __syncthreads(); // A window holds cells that other threads loaded.
    float *run = tile + threadIdx.x * RUN, results[RUN];
    REAL total = 0;
    for (int j = 0; j < w; j++)
        total += run[j];
    results[0] = total;
    for (int r = 1; r < RUN; r++) {
        total += run[r + w - 1] - run[r - 1];
        results[r] = total;
    }
    __syncthreads(); // The results overwrite cells that other threads read.
    for (int r = 0; r < RUN; r++)
        run[r] = results[r];
    __syncthreads(); // A thread stores results that others worked out.
    for (int i = threadIdx.x; i < RESULTS && first + i < n; i += THREADS)
        out[first + i] = tile[i];
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    const size_t tile_bytes = (RESULTS + w - 1) * sizeof(float);
    window_kernel<<<(n - 1) / RESULTS + 1, THREADS, tile_bytes>>>(out, in, w, n);
}
#else
// A block owns THREADS results, and a thread owns one of them.
__global__ void window_kernel(float *out, const float *in, int w, size_t n) {
    extern __shared__ float tile[];
    const size_t first = (size_t)blockIdx.x * THREADS;
    for (int i = threadIdx.x; i < THREADS + w - 1; i += THREADS)
        tile[i] = first + i < n + w - 1 ? in[first + i] : 0.0f;
    __syncthreads(); // A window holds cells that other threads loaded.
    REAL total = 0;
    for (int j = 0; j < w; j++)
        total += tile[threadIdx.x + j];
    if (first + threadIdx.x < n)
        out[first + threadIdx.x] = total;
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_kernel<<<(n - 1) / THREADS + 1, THREADS, (THREADS + w - 1) * sizeof(float)>>>(out, in, w,
                                                                                         n);
}
#endif
