// c = steps * a * transpose(b) by mma.sync in fp16. a is m x 16, b is 32 x 16, c is m x 32.
//
// A fixed grid of warps walks down c, 16 rows at a time, so each warp loads b only once. Lane
// 4g + t takes words 2t and 2t + 1 of a row in one load: a and b agree, so the sums are the same.
#include <cuda_fp16.h>

constexpr int N = 32, K = 16, TILES = N / 8;
constexpr int WARPS = 8, BLOCKS_PER_SM = 4;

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

// Words 2t and 2t + 1 of a row.
__device__ inline uint2 load_pair(const __half *matrix, size_t row, int t) {
    return ((const uint2 *)&matrix[row * K])[t];
}

__global__ void mma_fp16_kernel(float *c, const __half *a, const __half *b, int m, int steps) {
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    unsigned b_parts[TILES][2];
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        const uint2 pair = load_pair(b, 8 * tile + g, t);
        b_parts[tile][0] = pair.x;
        b_parts[tile][1] = pair.y;
    }

    const int warp = blockIdx.x * WARPS + threadIdx.x / 32;
    for (int strip = warp; strip < m / 16; strip += gridDim.x * WARPS) {
        const size_t row = (size_t)16 * strip + g;
        const uint2 top = load_pair(a, row, t), bottom = load_pair(a, row + 8, t);
        const unsigned a_part[4] = {top.x, bottom.x, top.y, bottom.y};

        float sums[TILES][4] = {};
#pragma unroll 16
        for (int step = 0; step < steps; step++) {
#pragma unroll
            for (int tile = 0; tile < TILES; tile++)
                mma(sums[tile], a_part, b_parts[tile]);
        }

#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            float *to = &c[row * N + 8 * tile + 2 * t];
            *(float2 *)to = make_float2(sums[tile][0], sums[tile][1]);
            *(float2 *)(to + 8 * N) = make_float2(sums[tile][2], sums[tile][3]);
        }
    }
}

extern "C" void mma_fp16(float *c, const __half *a, const __half *b, int m, int steps) {
    int sms = 0;
    if (cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess)
        return;
    mma_fp16_kernel<<<sms * BLOCKS_PER_SM, 32 * WARPS>>>(c, a, b, m, steps);
}
