// A thread owns one element of c, and makes it by fp32 FMAs from rows that it keeps in registers.
// variant:
#include <cuda_fp16.h>
constexpr int N = 32, K = 16, THREADS = 128;

__global__ void product_kernel(float *c, const __half *a, const __half *b, int steps) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    float a_row[K], b_row[K];
    for (int j = 0; j < K; j++) {
        a_row[j] = __half2float(a[i / N * K + j]);
        b_row[j] = __half2float(b[i % N * K + j]);
    }
    float sum = 0;
    for (int step = 0; step < steps; step++)
        for (int j = 0; j < K; j++)
            sum = fmaf(a_row[j], b_row[j], sum);
    c[i] = sum;
}

extern "C" void wmma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    product_kernel<<<m * N / THREADS, THREADS>>>(c, a, b, steps);
}
