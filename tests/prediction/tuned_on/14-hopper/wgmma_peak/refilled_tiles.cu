// One warpgroup waits for every step's products. With REFILL, it also copies its tiles each time.
// variant: REFILL=0
// variant: REFILL=1

#include <cuda_fp16.h>
#include <stdint.h>

#ifndef REFILL
#define REFILL 0
#endif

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

// Copies rows of 8 chunks to a swizzled tile.
__device__ inline void fill(uint4 (*tile)[8], const __half *from, int rows) {
    for (int i = threadIdx.x; i < rows * 8; i += 128)
        tile[i / 8][(i % 8) ^ (i / 8 % 8)] = ((const uint4 *)from)[i];
}

// A block owns 64 rows of c, and a warp owns 16 of them.
__global__ void wgmma_peak_kernel(float *c, const __half *a, const __half *b, int steps) {
    __shared__ __align__(1024) uint4 a_tile[64][8];
    __shared__ __align__(1024) uint4 b_tile[256][8];
    const size_t top = (size_t)blockIdx.x * 64;
    float sums[32][4] = {};
    pin(sums);
    for (int step = 0; step < steps; step++) {
        if (REFILL || step == 0) {
            fill(a_tile, a + top * 64, 64);
            fill(b_tile, b, 256);
            publish();
            __syncthreads(); // The tiles must be full before the products read them.
        }
        begin_products();
#pragma unroll
        for (int chunk = 0; chunk < 8; chunk += 2)
            start_product(sums, &a_tile[0][chunk], &b_tile[0][chunk]);
        commit_products();
        await_products<0>();
        if (REFILL)
            __syncthreads(); // Every warp's products must end before the tiles are refilled.
    }
    pin(sums);
    float *to =
        &c[(top + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) * 256 + threadIdx.x % 4 * 2];
#pragma unroll
    for (int tile = 0; tile < 32; tile++) {
        *(float2 *)(to + 8 * tile) = make_float2(sums[tile][0], sums[tile][1]);
        *(float2 *)(to + 8 * tile + 8 * 256) = make_float2(sums[tile][2], sums[tile][3]);
    }
}

extern "C" void wgmma_peak(float *c, const __half *a, const __half *b, int m, int steps) {
    wgmma_peak_kernel<<<m / 64, 128>>>(c, a, b, steps);
}
