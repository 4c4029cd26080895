// The steps are taken in several launches of at most ROUND each, with y holding the state between.
// variant: ROUND=2048 EACH=2 UNROLL=32
// variant: ROUND=32 EACH=1 UNROLL=4

#ifndef ROUND
#define ROUND 2048
#endif
#ifndef EACH
#define EACH 2
#endif
#ifndef UNROLL
#define UNROLL 32
#endif

// A thread owns EACH elements, a grid's width apart.
__global__ void advance(float *y, const float *from, float c, int steps, size_t n) {
    const size_t stride = (size_t)gridDim.x * blockDim.x;
    const size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    constexpr int UNROLLED = UNROLL;
    float v[EACH];
    for (int e = 0; e < EACH; e++)
        v[e] = first + e * stride < n ? from[first + e * stride] : 0;
#pragma unroll UNROLLED
    for (int step = 0; step < steps; step++)
        for (int e = 0; e < EACH; e++)
            v[e] = fmaf(v[e], v[e], c);
    for (int e = 0; e < EACH; e++)
        if (first + e * stride < n)
            y[first + e * stride] = v[e];
}

extern "C" void fma_fp32(float *y, const float *x, float c, int steps, size_t n) {
    for (int done = 0; done < steps; done += ROUND)
        advance<<<(n - 1) / (512 * EACH) + 1, 512>>>(y, done ? y : x, c, min(ROUND, steps - done),
                                                     n);
}
