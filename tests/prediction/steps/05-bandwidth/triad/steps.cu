// Follows the handout of lab 05. Step 1 coalesces the accesses, and step 2 widens them to float4.
// variant: STEP=1
// variant: STEP=2
#include <stddef.h>

constexpr int THREADS = 256;
constexpr int CHUNK = STEP >= 2 ? 4 : 1;

// A thread owns CHUNK consecutive elements.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t t = (size_t)blockIdx.x * THREADS + threadIdx.x;
#if STEP >= 2
    if (4 * t + 4 <= n) {
        const float4 b4 = ((const float4 *)b)[t];
        const float4 c4 = ((const float4 *)c)[t];
        ((float4 *)a)[t] =
            make_float4(b4.x + s * c4.x, b4.y + s * c4.y, b4.z + s * c4.z, b4.w + s * c4.w);
    } else {
        for (size_t i = 4 * t; i < n; i++)
            a[i] = b[i] + s * c[i];
    }
#else
    if (t < n)
        a[t] = b[t] + s * c[t];
#endif
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t threads = (n + CHUNK - 1) / CHUNK;
    const size_t blocks = (threads + THREADS - 1) / THREADS;
    triad_kernel<<<blocks, THREADS>>>(a, b, c, s, n);
}
