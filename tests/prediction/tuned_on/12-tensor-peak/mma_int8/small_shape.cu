// Each product is made of instructions of 8 x 8 x 16, the shape that a T4 has.
// variant: WARPS=4
#include <stdint.h>

#ifndef WARPS
#define WARPS 4
#endif

// A warp owns 8 rows of c, as four tiles of 8 x 8.
__global__ void products(int2 *c, const unsigned *a, const unsigned *b, int m, int steps) {
    const int g = threadIdx.x / 4, t = threadIdx.x % 4;
    const size_t row = (blockIdx.x * WARPS + threadIdx.y) * 8 + g;
    if (row >= m)
        return;
    unsigned left[2], right[4][2];
    for (int h = 0; h < 2; h++) {
        left[h] = a[row * 8 + 4 * h + t];
        for (int j = 0; j < 4; j++)
            right[j][h] = b[(8 * j + g) * 8 + 4 * h + t];
    }
    int2 sums[4] = {};
    for (int step = 0; step < steps; step++)
        for (int h = 0; h < 2; h++)
            for (int j = 0; j < 4; j++)
                asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32"
                             " {%0, %1}, {%2}, {%3}, {%0, %1};"
                             : "+r"(sums[j].x), "+r"(sums[j].y)
                             : "r"(left[h]), "r"(right[j][h]));
    for (int j = 0; j < 4; j++)
        c[row * 16 + 4 * j + t] = sums[j];
}

extern "C" void mma_int8(int *c, const int8_t *a, const int8_t *b, int m, int steps) {
    products<<<(m - 1) / (8 * WARPS) + 1, dim3(32, WARPS)>>>((int2 *)c, (const unsigned *)a,
                                                             (const unsigned *)b, m, steps);
}
