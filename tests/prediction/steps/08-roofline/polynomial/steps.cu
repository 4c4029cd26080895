// Follows the handout of lab 08. Step 1 gives each thread 8 points, step 2 unrolls the loop 16
// times, step 3 uses constant memory, and step 4 moves 32 points as float4s.
// variant: STEP=1
// variant: STEP=2
// variant: STEP=3
// variant: STEP=4
#include <stddef.h>

constexpr int THREADS = STEP >= 4 ? 128 : 256;
constexpr int EACH = STEP >= 4 ? 32 : 8;
constexpr int BLOCK_POINTS = THREADS * EACH;

#if STEP >= 3
__constant__ float coefficients[1025];
#endif

// Returns the index of this thread's point e.
__device__ size_t element(int e) {
    const size_t first = (size_t)blockIdx.x * BLOCK_POINTS;
    if constexpr (STEP >= 4)
        return first + e / 4 * 4 * THREADS + 4 * threadIdx.x + e % 4;
    else
        return first + e * THREADS + threadIdx.x;
}

// A block owns BLOCK_POINTS consecutive points, and a thread owns EACH of them.
__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
#if STEP < 3
    const float *coefficients = c;
#endif
    const bool is_wide = STEP >= 4 && (size_t)(blockIdx.x + 1) * BLOCK_POINTS <= n;
    float points[EACH], values[EACH];
    if (is_wide) {
        for (int e = 0; e < EACH; e += 4) {
            const float4 four = *(const float4 *)&x[element(e)];
            points[e] = four.x;
            points[e + 1] = four.y;
            points[e + 2] = four.z;
            points[e + 3] = four.w;
        }
    } else {
        for (int e = 0; e < EACH; e++)
            points[e] = element(e) < n ? x[element(e)] : 0;
    }

    for (int e = 0; e < EACH; e++)
        values[e] = coefficients[0];
#if STEP >= 2
#pragma unroll 16
#endif
    for (int j = 1; j <= k; j++)
        for (int e = 0; e < EACH; e++)
            values[e] = fmaf(values[e], points[e], coefficients[j]);

    if (is_wide) {
        for (int e = 0; e < EACH; e += 4)
            *(float4 *)&y[element(e)] =
                make_float4(values[e], values[e + 1], values[e + 2], values[e + 3]);
    } else {
        for (int e = 0; e < EACH; e++)
            if (element(e) < n)
                y[element(e)] = values[e];
    }
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
#if STEP >= 3
    cudaMemcpyToSymbolAsync(coefficients, c, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
#endif
    const size_t blocks = (n + BLOCK_POINTS - 1) / BLOCK_POINTS;
    polynomial_kernel<<<blocks, THREADS>>>(y, x, c, k, n);
}
