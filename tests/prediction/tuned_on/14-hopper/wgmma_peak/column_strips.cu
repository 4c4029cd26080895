// The 256 columns are four products of 64, of which a block takes STRIPS.
// variant: STRIPS=4 PENDING=1
// variant: STRIPS=1 PENDING=0
#include <cuda_fp16.h>
#include <stdint.h>

#ifndef STRIPS
#define STRIPS 4
#endif
#ifndef PENDING
#define PENDING 1
#endif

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

// A block is one warpgroup, and owns 64 rows and 64 * STRIPS columns of c.
__global__ void __launch_bounds__(128)
    products(float *c, const uint4 *a, const uint4 *b, int steps) {
    __shared__ __align__(1024) uint4 a_tile[512], b_tile[512 * STRIPS];
    for (int i = threadIdx.x; i < 512; i += 128)
        a_tile[i ^ (i / 8 % 8)] = a[blockIdx.x * 512 + i];
    for (int i = threadIdx.x; i < 512 * STRIPS; i += 128)
        b_tile[i ^ (i / 8 % 8)] = b[blockIdx.y * 512 * STRIPS + i];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads(); // below, the tensor cores read rows that other threads wrote

    float sums[STRIPS][32] = {};
    for (int s = 0; s < STRIPS; s++)
        pin(sums[s]);
    for (int step = 0; step < steps; step++) {
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int chunk = 0; chunk < 8; chunk += 2)
            for (int s = 0; s < STRIPS; s++)
                start_product(sums[s], &a_tile[chunk], &b_tile[512 * s + chunk]);
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");

    const size_t row = blockIdx.x * 64 + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
    float *to = c + row * 256 + blockIdx.y * 64 * STRIPS + threadIdx.x % 4 * 2;
#pragma unroll
    for (int s = 0; s < STRIPS; s++) {
        pin(sums[s]);
        for (int i = 0; i < 32; i++)
            to[i / 2 % 2 * 8 * 256 + 64 * s + i / 4 * 8 + i % 2] = sums[s][i];
    }
}

extern "C" void wgmma_peak(float *c, const __half *a, const __half *b, int m, int steps) {
    products<<<dim3(m / 64, 4 / STRIPS), 128>>>(c, (const uint4 *)a, (const uint4 *)b, steps);
}
