// A thread owns one element of c, and makes it by dp4a, with no tensor cores.
// variant:
#include <stdint.h>
constexpr int N = 32, WORDS = 8, THREADS = 256;

__global__ void product_kernel(int *c, const int *a, const int *b, int steps) {
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    int a_row[WORDS], b_row[WORDS];
    for (int j = 0; j < WORDS; j++) {
        a_row[j] = a[i / N * WORDS + j];
        b_row[j] = b[i % N * WORDS + j];
    }
    int sum = 0;
    for (int step = 0; step < steps; step++)
        for (int j = 0; j < WORDS; j++)
            sum = __dp4a(a_row[j], b_row[j], sum);
    c[i] = sum;
}

extern "C" void mma_int8(int *c, const int8_t *a, const int8_t *b, int m, int steps) {
    product_kernel<<<m * N / THREADS, THREADS>>>(c, (const int *)a, (const int *)b, steps);
}
