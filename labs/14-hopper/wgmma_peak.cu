// c = steps * a * transpose(b), as `steps` products that add up. a is m x 64, b is 256 x 64 and c
// is m x 256, all row-major. m is a multiple of 64.
//
// This is the kernel of lab 12, which is as fast as mma.sync gets. A warp owns 16 x 32 of c. The
// instructions that you need instead are wrapped below.
#include <cuda_fp16.h>
#include <stdint.h>

constexpr int N = 256, K = 64;
constexpr int TILES = 4;               // of 16 x 8, side by side
constexpr int WARPS = N / (8 * TILES); // side by side too

__device__ inline unsigned shared_address(const void *pointer) {
    return (unsigned)__cvta_generic_to_shared(pointer);
}

// Describes an operand in shared memory: swizzled rows of 8 chunks, the first of them at a multiple
// of 1,024 bytes. `start` is chunk 0, 2, 4 or 6 of that row. Lengths are in chunks.
__device__ inline uint64_t describe(const uint4 *start) {
    constexpr uint64_t SWIZZLE_128_BYTES = 1, EIGHT_ROWS = 64;
    return SWIZZLE_128_BYTES << 62 | EIGHT_ROWS << 32 | shared_address(start) % (1 << 18) / 16;
}

#define SUMS_4(i) "+f"(sums[i][0]), "+f"(sums[i][1]), "+f"(sums[i][2]), "+f"(sums[i][3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 1), SUMS_4(i + 2), SUMS_4(i + 3)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 4), SUMS_16(i + 8), SUMS_16(i + 12)

// The warpgroup starts sums (64 x 256) += a (64 x 16) * transpose(b (256 x 16)). Its warp w has
// rows 16w to 16w + 15, as 32 tiles of 16 x 8 that are dealt out as in mma.sync.
__device__ inline void start_product(float (&sums)[32][4], const uint4 *a, const uint4 *b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, "
                 "%47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, "
                 "%62, %63, %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, "
                 "%77, %78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, "
                 "%92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, "
                 "%106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, %118, "
                 "%119, %120, %121, %122, %123, %124, %125, %126, %127"
                 "}, %128, %129, 1, 1, 1, 0, 0;"
                 : SUMS_64(0), SUMS_64(16)
                 : "l"(describe(a)), "l"(describe(b)));
}

// Goes before each group of products. It hands the sums' registers to the tensor cores.
__device__ inline void begin_products() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

// Makes one group of the products started since the last call.
__device__ inline void commit_products() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all of the groups but the newest PENDING.
template <int PENDING> __device__ void await_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// The compiler does not know that the sums change behind its back. It moves no use of one across
// this, so call it after you clear them, and again after the last wait.
__device__ inline void pin(float (&sums)[32][4]) {
    asm volatile("" : SUMS_64(0), SUMS_64(16) : : "memory");
}

// Lets the tensor cores and the copy engine see what this thread has written to shared memory.
__device__ inline void publish() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// sums (16 x 8) += a (16 x 16) * transpose(b (8 x 16)), each dealt out over the warp's lanes.
__device__ inline void mma(float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__device__ inline unsigned load_word(const __half *matrix, size_t row, int word) {
    return ((const unsigned *)&matrix[row * K])[word];
}

// TODO: give a warpgroup 64 rows of c, put its operands in shared memory, and use wgmma.
__global__ void wgmma_peak_kernel(float *c, const __half *a, const __half *b, int steps) {
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    const size_t row = 16 * blockIdx.x + g;
    const int left = threadIdx.x / 32 * 8 * TILES;

    float sums[TILES][4] = {};
    for (int word = t; word < K / 2; word += 8) {
        const unsigned a_part[4] = {load_word(a, row, word), load_word(a, row + 8, word),
                                    load_word(a, row, word + 4), load_word(a, row + 8, word + 4)};
        unsigned b_parts[TILES][2];
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            b_parts[tile][0] = load_word(b, left + 8 * tile + g, word);
            b_parts[tile][1] = load_word(b, left + 8 * tile + g, word + 4);
        }
#pragma unroll 16
        for (int step = 0; step < steps; step++) {
#pragma unroll
            for (int tile = 0; tile < TILES; tile++)
                mma(sums[tile], a_part, b_parts[tile]);
        }
    }

#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        float *to = &c[row * N + left + 8 * tile + 2 * t];
        *(float2 *)to = make_float2(sums[tile][0], sums[tile][1]);
        *(float2 *)(to + 8 * N) = make_float2(sums[tile][2], sums[tile][3]);
    }
}

extern "C" void wgmma_peak(float *c, const __half *a, const __half *b, int m, int steps) {
    wgmma_peak_kernel<<<m / 16, 32 * WARPS>>>(c, a, b, steps);
}
