// The coefficients pass through shared memory in phases of PHASE, as the tiles of a product do.
// variant: PHASE=128 EACH=12
// variant: PHASE=8 EACH=2

#ifndef PHASE
#define PHASE 128
#endif
#ifndef EACH
#define EACH 12
#endif

constexpr int THREADS = 256;

// A block owns THREADS * EACH points, and a thread every THREADS-th of those.
__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
    __shared__ float staged[PHASE];
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float points[EACH], values[EACH];
    for (int e = 0; e < EACH; e++) {
        points[e] = first + e * THREADS < n ? x[first + e * THREADS] : 0;
        values[e] = c[0];
    }
    for (int done = 0; done < k; done += PHASE) {
        const int count = min(PHASE, k - done);
        if (threadIdx.x < count)
            staged[threadIdx.x] = c[1 + done + threadIdx.x];
        __syncthreads(); // below, a thread reads coefficients that others loaded
        for (int j = 0; j < count; j++)
            for (int e = 0; e < EACH; e++)
                values[e] = fmaf(values[e], points[e], staged[j]);
        __syncthreads(); // the next phase overwrites cells that others may still be reading
    }
    for (int e = 0; e < EACH; e++)
        if (first + e * THREADS < n)
            y[first + e * THREADS] = values[e];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    polynomial_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(y, x, c, k, n);
}
