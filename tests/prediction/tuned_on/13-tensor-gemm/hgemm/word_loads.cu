// The fragments come from shared memory by ordinary loads of words, with no ldmatrix. The tiles
// arrive through the pipeline primitives, in two stages.
// variant: DOWN=4 ACROSS=8 PAD=4
// variant: DOWN=2 ACROSS=4 PAD=4
// variant: DOWN=2 ACROSS=4 PAD=0
// variant: DOWN=1 ACROSS=1 PAD=4
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#ifndef DOWN
#define DOWN 4
#endif
#ifndef ACROSS
#define ACROSS 8
#endif
#ifndef PAD
#define PAD 4
#endif

constexpr int HIGH = 32 * DOWN, WIDE = 16 * ACROSS, DEPTH = 32, WORDS = DEPTH / 2 + PAD;

template <int ROWS>
__device__ void fetch(unsigned (&tile)[ROWS][WORDS], const __half *from, int top, int first,
                      int rows, int k) {
    for (int i = threadIdx.x; i < 4 * ROWS; i += 128) {
        const int row = top + i / 4, col = first + i % 4 * 8;
        uint4 *to = (uint4 *)&tile[i / 4][i % 4 * 4];
        if (row < rows && col < k)
            __pipeline_memcpy_async(to, &from[(size_t)row * k + col], sizeof(uint4));
        else
            *to = make_uint4(0, 0, 0, 0);
    }
    __pipeline_commit();
}

__device__ void mma(float (&sums)[4], const unsigned *a, const unsigned *b) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[8 * WORDS]), "r"(a[4]), "r"(a[8 * WORDS + 4]), "r"(b[0]), "r"(b[4]));
}

// A block owns HIGH x WIDE of c, and each of its four warps DOWN x ACROSS tiles of 16 x 8.
__global__ void __launch_bounds__(128)
    hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    __shared__ __align__(16) unsigned a_tiles[2][HIGH][WORDS], b_tiles[2][WIDE][WORDS];
    const int top = blockIdx.y * HIGH, left = blockIdx.x * WIDE;
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    const int y = threadIdx.x / 64 * (HIGH / 2), x = threadIdx.x / 32 % 2 * (WIDE / 2);
    float sums[DOWN][ACROSS][4] = {};
    fetch(a_tiles[0], a, top, 0, m, k);
    fetch(b_tiles[0], b, left, 0, n, k);
    for (int first = 0, now = 0; first < k; first += DEPTH, now ^= 1) {
        __pipeline_wait_prior(0);
        __syncthreads(); // this stage is full, and nobody reads the other any more
        if (first + DEPTH < k) {
            fetch(a_tiles[now ^ 1], a, top, first + DEPTH, m, k);
            fetch(b_tiles[now ^ 1], b, left, first + DEPTH, n, k);
        }
#pragma unroll
        for (int word = 0; word < DEPTH / 2; word += 8)
            for (int i = 0; i < DOWN; i++)
                for (int j = 0; j < ACROSS; j++)
                    mma(sums[i][j], &a_tiles[now][y + 16 * i + g][word + t],
                        &b_tiles[now][x + 8 * j + g][word + t]);
    }
#pragma unroll
    for (int i = 0; i < 2 * DOWN; i++) {
        for (int j = 0; j < ACROSS; j++) {
            const int row = top + y + 8 * i + g, col = left + x + 8 * j + 2 * t;
            if (row < m && col < n)
                *(float2 *)&c[(size_t)row * n + col] = {sums[i / 2][j][i % 2 * 2],
                                                        sums[i / 2][j][i % 2 * 2 + 1]};
        }
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    hgemm_kernel<<<dim3((n - 1) / WIDE + 1, (m - 1) / HIGH + 1), 128>>>(c, a, b, m, n, k);
}
