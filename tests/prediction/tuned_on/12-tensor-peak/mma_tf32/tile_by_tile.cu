// A warp finishes one tile before it starts the next, so it has a single chain of products.
// variant: WARPS=4 BLOCKS=8192
// variant: WARPS=2 BLOCKS=264

#ifndef WARPS
#define WARPS 4
#endif
#ifndef BLOCKS
#define BLOCKS 8192
#endif

__device__ unsigned to_tf32(float value) {
    unsigned bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return bits;
}

// A warp owns tiles of 16 x 8 that are a grid's worth of warps apart.
__global__ void products(float *c, const float *a, const float *b, int m, int steps) {
    const int g = threadIdx.x / 4, t = threadIdx.x % 4;
    for (int tile = blockIdx.x * WARPS + threadIdx.y; tile < m / 4; tile += gridDim.x * WARPS) {
        const size_t row = tile / 4 * 16 + g, left = tile % 4 * 8;
        unsigned p[4], q[2];
        for (int i = 0; i < 4; i++)
            p[i] = to_tf32(a[(row + i % 2 * 8) * 8 + i / 2 * 4 + t]);
        for (int i = 0; i < 2; i++)
            q[i] = to_tf32(b[(left + g) * 8 + 4 * i + t]);
        float sums[4] = {};
        for (int step = 0; step < steps; step++)
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
                         " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                         : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                         : "r"(p[0]), "r"(p[1]), "r"(p[2]), "r"(p[3]), "r"(q[0]), "r"(q[1]));
        for (int i = 0; i < 4; i++)
            c[(row + i / 2 * 8) * 32 + left + 2 * t + i % 2] = sums[i];
    }
}

extern "C" void mma_tf32(float *c, const float *a, const float *b, int m, int steps) {
    products<<<min(BLOCKS, m / 4), dim3(32, WARPS)>>>(c, a, b, m, steps);
}
