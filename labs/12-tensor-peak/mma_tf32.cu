// c = steps * a * transpose(b) by mma.sync in TF32, as `steps` products that add up.
// a is m x 8, b is 32 x 8 and c is m x 32, all row-major. m is a multiple of 16.
//
// A warp owns 16 rows of c, as four tiles of 16 x 8.

[[maybe_unused]] constexpr int N = 32, K = 8;
[[maybe_unused]] constexpr int TILES = N / 8; // independent chains of products in a warp
constexpr int WARPS = 4;                      // one for each of an SM's tensor cores

// sums (16 x 8) += a (16 x 8) * transpose(b (8 x 8)), each dealt out over the warp's lanes.
__device__ inline void mma(float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// The bits of the nearest TF32 value. The tensor core itself would cut the last 13 bits off.
__device__ inline unsigned rounded(float value) {
    unsigned bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return bits;
}

__global__ void mma_tf32_kernel(float *c, const float *a, const float *b, int m, int steps) {
    const size_t row = 16 * (blockIdx.x * WARPS + threadIdx.x / 32);
    if (row >= (size_t)m)
        return; // the whole warp leaves, or none of it

    // TODO: bring your kernel from mma_fp16.cu here. A row is still 8 words long. This only
    // clears the warp's rows.
    for (int i = threadIdx.x % 32; i < 16 * N; i += 32)
        c[row * N + i] = 0;
}

extern "C" void mma_tf32(float *c, const float *a, const float *b, int m, int steps) {
    const int blocks = (m / 16 + WARPS - 1) / WARPS;
    mma_tf32_kernel<<<blocks, 32 * WARPS>>>(c, a, b, m, steps);
}
