// The threads fill two stages themselves with cp.async, with no tensor map and no mbarrier.
// variant: GROUPS=2 STRIPS=4
// variant: GROUPS=2 STRIPS=2
// variant: GROUPS=1 STRIPS=1
#include <cuda_fp16.h>
#include <stdint.h>

#ifndef GROUPS
#define GROUPS 2
#endif
#ifndef STRIPS
#define STRIPS 4
#endif

constexpr int HIGH = 64 * GROUPS, WIDE = 64 * STRIPS, THREADS = 128 * GROUPS;
constexpr int STAGE = 8 * (HIGH + WIDE); // in chunks of 16 bytes, those of a first

#define FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)

// Describes swizzled rows of 128 bytes in shared memory.
__device__ uint64_t describe(const uint4 *start) {
    return 1ull << 62 | 64ull << 32 | (__cvta_generic_to_shared(start) & 0x3ffff) >> 4;
}

__device__ void start_product(float (&sums)[32], const uint4 *a, const uint4 *b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
                 "}, %32, %33, 1, 1, 1, 0, 0;"
                 : SUMS
                 : "l"(describe(a)), "l"(describe(b)));
}

// Keeps the compiler from moving a use of the sums across this point.
__device__ void pin(float (&sums)[32]) {
    asm volatile("" : SUMS : : "memory");
}

// Starts to copy ROWS x 64 halves, swizzled, with zeros outside the matrix.
template <int ROWS>
__device__ void fetch(uint4 *tile, const __half *from, int top, int first, int rows, int k) {
#pragma unroll
    for (int done = 0; done < 8 * ROWS; done += THREADS) {
        const int i = done + threadIdx.x, row = top + i / 8, col = first + i % 8 * 8;
        const unsigned to = __cvta_generic_to_shared(&tile[i ^ (i / 8 % 8)]);
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to),
                     "l"(from + (size_t)row * k + col), "r"(row < rows && col < k ? 16 : 0)
                     : "memory");
    }
}

// A block owns HIGH x WIDE of c, and a warpgroup 64 rows of that.
__global__ void __launch_bounds__(THREADS)
    gemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    extern __shared__ __align__(1024) uint4 stages[];
    const int top = blockIdx.x * HIGH, left = blockIdx.y * WIDE;
    float sums[STRIPS][32] = {};
    for (int s = 0; s < STRIPS; s++)
        pin(sums[s]);
    fetch<HIGH>(stages, a, top, 0, m, k);
    fetch<WIDE>(stages + 8 * HIGH, b, left, 0, n, k);
    for (int first = 0; first < k; first += 64) {
        uint4 *now = stages + first / 64 % 2 * STAGE, *next = stages + (first / 64 + 1) % 2 * STAGE;
        asm volatile("cp.async.wait_all;" ::: "memory");
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncthreads(); // this stage is full, and nobody reads the other any more
        if (first + 64 < k) {
            fetch<HIGH>(next, a, top, first + 64, m, k);
            fetch<WIDE>(next + 8 * HIGH, b, left, first + 64, n, k);
        }
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int chunk = 0; chunk < 8; chunk += 2)
            for (int s = 0; s < STRIPS; s++)
                start_product(sums[s], now + threadIdx.x / 128 * 512 + chunk,
                              now + 8 * HIGH + 512 * s + chunk);
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    }
#pragma unroll
    for (int s = 0; s < STRIPS; s++) {
        pin(sums[s]);
#pragma unroll
        for (int i = 0; i < 32; i += 2) {
            const int row = top + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + i / 2 % 2 * 8;
            const int col = left + 64 * s + i / 4 * 8 + threadIdx.x % 4 * 2;
            if (row < m && col < n)
                *(float2 *)&c[(size_t)row * n + col] = {sums[s][i], sums[s][i + 1]};
        }
    }
}

extern "C" void hopper_gemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    constexpr int BYTES = 2 * STAGE * sizeof(uint4);
    cudaFuncSetAttribute(gemm_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, BYTES);
    gemm_kernel<<<dim3((m - 1) / HIGH + 1, (n - 1) / WIDE + 1), THREADS, BYTES>>>(c, a, b, m, n, k);
}
