// y[i] = c[0] x[i]^k + c[1] x[i]^(k-1) + ... + c[k], by Horner's rule, for k from 1 to MOST_K.
//
// An element costs 8 bytes and 2k FLOPs. Its thread has EACH elements in flight, for the memory
// roof. For the compute roof, it fetches each coefficient once for EACH FMAs, and spends few
// instructions on loads, stores and bounds tests.
#include <stddef.h>

constexpr int THREADS = 128;
constexpr int EACH = 32; // elements of a thread; a multiple of 4
constexpr int MOST_K = 1024;

__constant__ float coefficients[MOST_K + 1];

// Returns the index of a thread's element e. A thread owns groups of four neighbours, and its
// groups are 4 * THREADS elements apart, so that a warp's float4 accesses are coalesced.
static __device__ size_t element(int e) {
    return (size_t)blockIdx.x * THREADS * EACH + e / 4 * 4 * THREADS + 4 * threadIdx.x + e % 4;
}

// A block owns THREADS * EACH consecutive elements. Only the last block can have fewer.
__global__ void polynomial_kernel(float *y, const float *x, int k, size_t n) {
    const bool is_whole = (size_t)(blockIdx.x + 1) * THREADS * EACH <= n;
    float points[EACH], values[EACH];
    if (is_whole) {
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
#pragma unroll 16
    for (int j = 0; j < k; j++)
        for (int e = 0; e < EACH; e++)
            values[e] = fmaf(values[e], points[e], coefficients[j + 1]); // one address for the warp

    if (is_whole) {
        for (int e = 0; e < EACH; e += 4)
            *(float4 *)&y[element(e)] = {values[e], values[e + 1], values[e + 2], values[e + 3]};
    } else {
        for (int e = 0; e < EACH; e++)
            if (element(e) < n)
                y[element(e)] = values[e];
    }
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    const size_t blocks = (n + THREADS * EACH - 1) / (THREADS * EACH);
    cudaMemcpyToSymbolAsync(coefficients, c, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    polynomial_kernel<<<blocks, THREADS>>>(y, x, k, n);
}
