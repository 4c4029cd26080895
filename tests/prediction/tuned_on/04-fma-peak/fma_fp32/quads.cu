// A thread takes one float4 through the steps, in rounds of ROUND steps and then a remainder.
// variant: THREADS=256 ROUND=32
// variant: THREADS=512 ROUND=2

#ifndef THREADS
#define THREADS 256
#endif
#ifndef ROUND
#define ROUND 32
#endif

__device__ float4 advance(float4 v, float c) {
    return make_float4(fmaf(v.x, v.x, c), fmaf(v.y, v.y, c), fmaf(v.z, v.z, c), fmaf(v.w, v.w, c));
}

__global__ void iterate(float *y, const float *x, float c, int steps, size_t n) {
    const size_t i = 4 * ((size_t)blockIdx.x * THREADS + threadIdx.x);
    if (i + 4 > n) {
        for (size_t j = i; j < n; j++) {
            float v = x[j];
            for (int step = 0; step < steps; step++)
                v = fmaf(v, v, c);
            y[j] = v;
        }
        return;
    }
    float4 v = *(const float4 *)&x[i];
    for (; steps >= ROUND; steps -= ROUND) {
#pragma unroll
        for (int j = 0; j < ROUND; j++)
            v = advance(v, c);
    }
    for (; steps > 0; steps--)
        v = advance(v, c);
    *(float4 *)&y[i] = v;
}

extern "C" void fma_fp32(float *y, const float *x, float c, int steps, size_t n) {
    iterate<<<(n - 1) / (4 * THREADS) + 1, THREADS>>>(y, x, c, steps, n);
}
