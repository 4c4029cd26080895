// c = steps * a * transpose(b), as `steps` products that add up. a is m x 16, b is 32 x 16 and c is
// m x 32, all row-major. m is a multiple of 16.
//
// A thread owns one element of c. It keeps its row of a and its row of b in registers, so the loop
// is nothing but FMAs: as good as lab 04 could make it.
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;

constexpr int N = 32, K = 16;
constexpr int THREADS = 16 * N;

// TODO: give each warp 16 rows of c, and do the products on the tensor cores.
__global__ void wmma_fp16_kernel(float *c, const __half *a, const __half *b, int m, int steps) {
    const size_t row = 16 * blockIdx.x + threadIdx.x / N;
    const int col = threadIdx.x % N;
    float a_row[K], b_row[K];
#pragma unroll
    for (int i = 0; i < K; i++) {
        a_row[i] = __half2float(a[row * K + i]);
        b_row[i] = __half2float(b[col * K + i]);
    }

    float sum = 0;
#pragma unroll 8
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (int i = 0; i < K; i++)
            sum += a_row[i] * b_row[i];
    }
    c[row * N + col] = sum;
}

extern "C" void wmma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    wmma_fp16_kernel<<<m / 16, THREADS>>>(c, a, b, m, steps);
}
