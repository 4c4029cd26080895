// Each product is two instructions of depth 8, the shape that a T4 has.
// variant: TILES=4
// variant: TILES=1
#include <cuda_fp16.h>

#ifndef TILES
#define TILES 4
#endif

// A block owns 16 rows of c, and a warp TILES tiles of 16 x 8 among them.
__global__ void products(float *c, const unsigned *a, const unsigned *b, int steps) {
    const int g = threadIdx.x / 4, t = threadIdx.x % 4, left = threadIdx.y * TILES * 8;
    const size_t row = blockIdx.x * 16 + g;
    unsigned upper[2], lower[2], right[TILES][2];
    for (int h = 0; h < 2; h++) {
        upper[h] = a[row * 8 + 4 * h + t];
        lower[h] = a[(row + 8) * 8 + 4 * h + t];
        for (int j = 0; j < TILES; j++)
            right[j][h] = b[(left + 8 * j + g) * 8 + 4 * h + t];
    }
    float sums[TILES][4] = {};
    for (int step = 0; step < steps; step++)
        for (int h = 0; h < 2; h++)
            for (int j = 0; j < TILES; j++)
                asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
                             " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                             : "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]),
                               "+f"(sums[j][3])
                             : "r"(upper[h]), "r"(lower[h]), "r"(right[j][h]));
    for (int j = 0; j < TILES; j++)
        for (int i = 0; i < 4; i++)
            c[(row + i / 2 * 8) * 32 + left + 8 * j + 2 * t + i % 2] = sums[j][i];
}

extern "C" void mma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    products<<<m / 16, dim3(32, 4 / TILES)>>>(c, (const unsigned *)a, (const unsigned *)b, steps);
}
