// A thread carries the last two differences along its run, so it loads each element once.
// variant: THREADS=256 RUN=2 REAL=float
// variant: THREADS=128 RUN=4 REAL=double
// variant: THREADS=256 RUN=24 REAL=float

#ifndef THREADS
#define THREADS 256
#endif
#ifndef RUN
#define RUN 2
#endif
#ifndef REAL
#define REAL float
#endif

// A thread owns RUN neighbouring results.
__global__ void motion_kernel(float *__restrict__ out, const float *__restrict__ a,
                              const float *__restrict__ b, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * RUN;
    if (first >= n)
        return;
    REAL left = a[first] - b[first], middle = a[first + 1] - b[first + 1];
    for (int j = 0; j < RUN && first + j < n; j++) {
        const REAL right = a[first + j + 2] - b[first + j + 2];
        const REAL smoothed = 0.25f * left + 0.5f * middle + 0.25f * right;
        out[first + j] = smoothed * smoothed;
        left = middle;
        middle = right;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / (THREADS * RUN) + 1, THREADS>>>(out, a, b, n);
}
