// The starter's runs are kept, and shared memory makes the global accesses coalesced.
// variant: THREADS=256 RUN=5
// variant: THREADS=128 RUN=32
// variant: THREADS=32 RUN=1

#ifndef THREADS
#define THREADS 256
#endif
#ifndef RUN
#define RUN 5
#endif

// A block owns THREADS * RUN elements, and a thread computes RUN neighbours among them.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    __shared__ float b_tile[THREADS * RUN], c_tile[THREADS * RUN];
    const size_t first = (size_t)blockIdx.x * THREADS * RUN;
    for (int j = 0; j < RUN; j++) {
        const int cell = j * THREADS + threadIdx.x;
        b_tile[cell] = first + cell < n ? b[first + cell] : 0;
        c_tile[cell] = first + cell < n ? c[first + cell] : 0;
    }
    __syncthreads(); // a run's cells were loaded by other threads
    for (int j = 0; j < RUN; j++)
        b_tile[threadIdx.x * RUN + j] += s * c_tile[threadIdx.x * RUN + j];
    __syncthreads(); // below, a thread stores results that others computed
    for (int j = 0; j < RUN; j++) {
        const int cell = j * THREADS + threadIdx.x;
        if (first + cell < n)
            a[first + cell] = b_tile[cell];
    }
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / (THREADS * RUN) + 1, THREADS>>>(a, b, c, s, n);
}
