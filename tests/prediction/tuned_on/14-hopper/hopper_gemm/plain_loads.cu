// The products are wgmma's, and ordinary loads and stores fill a single stage.
// variant: GROUPS=1
// variant: GROUPS=2

#ifndef GROUPS
#define GROUPS 1
#endif

#include <cuda_fp16.h>
#include <stdint.h>

constexpr int ROWS = 64 * GROUPS, THREADS = 128 * GROUPS;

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

// Fills a swizzled tile of `height` rows, with zeros outside the matrix.
__device__ inline void fill(uint4 (*tile)[8], int height, const __half *matrix, int top, int start,
                            int rows, int k) {
    const int chunk = threadIdx.x % 8, col = start + 8 * chunk;
    for (int row = threadIdx.x / 8; row < height; row += THREADS / 8) {
        uint4 value = make_uint4(0, 0, 0, 0);
        if (top + row < rows && col < k)
            value = *(const uint4 *)&matrix[(top + row) * k + col];
        tile[row][chunk ^ (row % 8)] = value;
    }
}

// A block owns ROWS x 256 of c, and a warpgroup owns 64 of its rows.
__global__ void __launch_bounds__(THREADS)
    gemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    __shared__ __align__(1024) uint4 tiles[ROWS + 256][8];
    const int top = blockIdx.y * ROWS, left = blockIdx.x * 256;
    float sums[32][4] = {};
    pin(sums);
    for (int start = 0; start < k; start += 64) {
        fill(tiles, ROWS, a, top, start, m, k);
        fill(tiles + ROWS, 256, b, left, start, n, k);
        publish();
        __syncthreads(); // The products read chunks that all the threads stored.
        begin_products();
#pragma unroll
        for (int chunk = 0; chunk < 8; chunk += 2)
            start_product(sums, &tiles[threadIdx.x / 128 * 64][chunk], &tiles[ROWS][chunk]);
        commit_products();
        await_products<0>();
        __syncthreads(); // The next phase overwrites the tiles.
    }
    pin(sums);
    const int row = top + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
#pragma unroll
    for (int j = 0; j < 32; j++) {
        const int col = left + 8 * j + threadIdx.x % 4 * 2;
        if (row < m && col < n)
            *(float2 *)&c[row * n + col] = make_float2(sums[j][0], sums[j][1]);
        if (row + 8 < m && col < n)
            *(float2 *)&c[(row + 8) * n + col] = make_float2(sums[j][2], sums[j][3]);
    }
}

extern "C" void hopper_gemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    gemm_kernel<<<dim3((n - 1) / 256 + 1, (m - 1) / ROWS + 1), THREADS>>>(c, a, b, m, n, k);
}
