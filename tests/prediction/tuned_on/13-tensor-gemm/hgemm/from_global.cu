// A warp owns HIGH x WIDE tiles of 16 x 8, and loads its fragments straight from global memory.
// variant: HIGH=1 WIDE=1 WARPS=4
// variant: HIGH=2 WIDE=4 WARPS=4
// variant: HIGH=4 WIDE=8 WARPS=2
#include <cuda_fp16.h>

#ifndef HIGH
#define HIGH 1
#endif
#ifndef WIDE
#define WIDE 1
#endif
#ifndef WARPS
#define WARPS 4
#endif

// sums (16 x 8) += a (16 x 16) * transpose(b (8 x 16)), each dealt out over the warp's lanes.
__device__ inline void mma(float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else // sm_75 takes the same registers, half of the depth at a time.
#pragma unroll
    for (int i = 0; i < 2; i++)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
                     " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
#endif
}

// Returns the word at (row, col) of a matrix of rows x k halves, or zeros outside it.
__device__ inline unsigned load_word(const __half *matrix, int row, int col, int rows, int k) {
    return row < rows && col < k ? *(const unsigned *)&matrix[(size_t)row * k + col] : 0;
}

__global__ void hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    const int top = 16 * HIGH * (blockIdx.y * WARPS + threadIdx.x / 32),
              left = blockIdx.x * 8 * WIDE;
    float sums[HIGH][WIDE][4] = {};
    for (int first = 0; first < k; first += 16) {
        unsigned a_parts[HIGH][4], b_parts[WIDE][2];
#pragma unroll
        for (int i = 0; i < 4 * HIGH; i++)
            a_parts[i / 4][i % 4] =
                load_word(a, top + i / 4 * 16 + i % 2 * 8 + g, first + i / 2 % 2 * 8 + 2 * t, m, k);
#pragma unroll
        for (int j = 0; j < 2 * WIDE; j++)
            b_parts[j / 2][j % 2] =
                load_word(b, left + j / 2 * 8 + g, first + j % 2 * 8 + 2 * t, n, k);
#pragma unroll
        for (int i = 0; i < HIGH; i++)
            for (int j = 0; j < WIDE; j++)
                mma(sums[i][j], a_parts[i], b_parts[j]);
    }
#pragma unroll
    for (int i = 0; i < 2 * HIGH; i++) {
#pragma unroll
        for (int j = 0; j < WIDE; j++) {
            const int row = top + 8 * i + g, col = left + 8 * j + 2 * t;
            if (row < m && col < n)
                *(float2 *)&c[(size_t)row * n + col] =
                    make_float2(sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]);
        }
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    const dim3 grid((n + 8 * WIDE - 1) / (8 * WIDE),
                    (m + 16 * HIGH * WARPS - 1) / (16 * HIGH * WARPS));
    hgemm_kernel<<<grid, 32 * WARPS>>>(c, a, b, m, n, k);
}
