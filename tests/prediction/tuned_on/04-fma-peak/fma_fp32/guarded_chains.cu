// A thread keeps CHAINS values, and tests each against n inside the loop over the steps.
// variant: CHAINS=4 UNROLL=32
// variant: CHAINS=2 UNROLL=1
// variant: CHAINS=3 UNROLL=2

#ifndef CHAINS
#define CHAINS 4
#endif
#ifndef UNROLL
#define UNROLL 32
#endif

constexpr int THREADS = 256;
constexpr int COPIES = UNROLL;

__global__ void iterate(float *y, const float *x, float c, int steps, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * CHAINS + threadIdx.x;
    float v[CHAINS];
    for (int j = 0; j < CHAINS; j++)
        v[j] = first + j * THREADS < n ? x[first + j * THREADS] : 0;
#pragma unroll COPIES
    for (int step = 0; step < steps; step++)
        for (int j = 0; j < CHAINS; j++)
            if (first + j * THREADS < n)
                v[j] = fmaf(v[j], v[j], c);
    for (int j = 0; j < CHAINS; j++)
        if (first + j * THREADS < n)
            y[first + j * THREADS] = v[j];
}

extern "C" void fma_fp32(float *y, const float *x, float c, int steps, size_t n) {
    iterate<<<(n + THREADS * CHAINS - 1) / (THREADS * CHAINS), THREADS>>>(y, x, c, steps, n);
}
