// A thread counts its points at run time, and loops over just those. Unless UNROLL covers that
// loop, the two arrays are in local memory.
// variant: EACH=8 UNROLL=1
// variant: EACH=4 UNROLL=4

#ifndef EACH
#define EACH 8
#endif
#ifndef UNROLL
#define UNROLL 1
#endif

__constant__ float coefficients[1025];

// A thread owns up to EACH neighbouring points.
__global__ void polynomial_kernel(float *y, const float *x, int k, size_t n) {
    const size_t first = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) * EACH;
    if (first >= n)
        return;
    constexpr int UNROLLED = UNROLL;
    const int count = min(n - first, (size_t)EACH);
    float points[EACH], values[EACH];
    for (int e = 0; e < EACH; e++) {
        points[e] = e < count ? x[first + e] : 0;
        values[e] = coefficients[0];
    }
    for (int j = 1; j <= k; j++) {
#pragma unroll UNROLLED
        for (int e = 0; e < EACH; e++)
            if (e < count)
                values[e] = fmaf(values[e], points[e], coefficients[j]);
    }
    for (int e = 0; e < EACH; e++)
        if (e < count)
            y[first + e] = values[e];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    cudaMemcpyToSymbolAsync(coefficients, c, (k + 1) * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    polynomial_kernel<<<(n - 1) / (256 * EACH) + 1, 256>>>(y, x, k, n);
}
