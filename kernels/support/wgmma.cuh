// Hopper's matrix instruction. The four warps of a warpgroup issue it together; it reads both
// operands from shared memory, and adds to sums in registers while the warps go on.
#pragma once

#include <stdint.h>

#include "async_copy.cuh"
#include "halves.cuh"

// Describes an operand whose rows are 128 bytes long and swizzled as TMA leaves them. Its first row
// starts on a multiple of 1,024 bytes, and `start` may lie 32, 64 or 96 bytes into that row. A
// k x n operand that is wider than one box also gives the distance from one box to the next.
__device__ inline uint64_t describe_operand(const void *start, uint64_t box_bytes = 0) {
    constexpr uint64_t EIGHT_ROWS = 1024 / 16; // all lengths are in units of 16 bytes
    constexpr uint64_t SWIZZLE_128 = 1;
    return SWIZZLE_128 << 62 | EIGHT_ROWS << 32 | box_bytes / 16 << 16 |
           shared_address(start) % (1 << 18) / 16;
}

// PTX wants each register of the sums by name.
#define NAMES_32                                                                                   \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, "   \
    "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_48                                                                                   \
    NAMES_32 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define NAMES_64                                                                                   \
    NAMES_48 ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_80                                                                                   \
    NAMES_64 ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79"
#define NAMES_96                                                                                   \
    NAMES_80 ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define NAMES_104 NAMES_96 ", %96, %97, %98, %99, %100, %101, %102, %103"
#define NAMES_112 NAMES_104 ", %104, %105, %106, %107, %108, %109, %110, %111"
#define NAMES_120 NAMES_112 ", %112, %113, %114, %115, %116, %117, %118, %119"
#define NAMES_128 NAMES_120 ", %120, %121, %122, %123, %124, %125, %126, %127"
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32 SUMS_16(0), SUMS_16(16)
#define SUMS_48 SUMS_32, SUMS_16(32)
#define SUMS_64 SUMS_48, SUMS_16(48)
#define SUMS_80 SUMS_64, SUMS_16(64)
#define SUMS_96 SUMS_80, SUMS_16(80)
#define SUMS_104 SUMS_96, SUMS_4(96), SUMS_4(100)
#define SUMS_112 SUMS_104, SUMS_4(104), SUMS_4(108)
#define SUMS_120 SUMS_112, SUMS_4(112), SUMS_4(116)
#define SUMS_128 SUMS_120, SUMS_4(120), SUMS_4(124)

// The inputs are numbered on from the `count` sums. The two ones say that neither a nor b is
// negated. The 16-bit forms end with two zeros, which say that neither is transposed.
#define WGMMA(form, ending, count, factors, adds_name)                                             \
    asm volatile("{ .reg .pred adds; setp.ne.b32 adds, " adds_name ", 0;"                          \
                 "wgmma.mma_async.sync.aligned.m64n" form " {" NAMES_##count                       \
                 "}, " factors ", adds, 1, 1" ending "; }"                                         \
                 : SUMS_##count                                                                    \
                 : "l"(a), "l"(b), "r"((int)adds))
#define WGMMA_OF_WIDTH(width, ...)                                                                 \
    if constexpr (N == width && sizeof(T) == 1)                                                    \
        WGMMA(#width "k32.f32.e4m3.e4m3", "", __VA_ARGS__);                                        \
    else if constexpr (N == width && is_fp16<T>)                                                   \
        WGMMA(#width "k16.f32.f16.f16", ", 0, 0", __VA_ARGS__);                                    \
    else if constexpr (N == width)                                                                 \
    WGMMA(#width "k16.f32.bf16.bf16", ", 0, 0", __VA_ARGS__)

// Starts sums = a * transpose(b), or sums += that if `adds`. Here a has 64 rows and b has N, of 32
// bytes each. T is half, nv_bfloat16 or __nv_fp8_e4m3. A warp has 16 of the 64 rows of sums. Of
// each 8 columns, lane l has columns l % 4 * 2 and the next: first in row l / 4, then in row
// l / 4 + 8.
template <class T, int N>
__device__ void start_product(float (&sums)[N / 2], uint64_t a, uint64_t b, bool adds) {
    static_assert(N >= 64 && N <= 256 && N % (N < 192 ? 32 : 16) == 0);
    WGMMA_OF_WIDTH(64, 32, "%32, %33", "%34");
    WGMMA_OF_WIDTH(96, 48, "%48, %49", "%50");
    WGMMA_OF_WIDTH(128, 64, "%64, %65", "%66");
    WGMMA_OF_WIDTH(160, 80, "%80, %81", "%82");
    WGMMA_OF_WIDTH(192, 96, "%96, %97", "%98");
    WGMMA_OF_WIDTH(208, 104, "%104, %105", "%106");
    WGMMA_OF_WIDTH(224, 112, "%112, %113", "%114");
    WGMMA_OF_WIDTH(240, 120, "%120, %121", "%122");
    WGMMA_OF_WIDTH(256, 128, "%128, %129", "%130");
}

// Starts a product like start_product's, in bf16 and 128 wide, whose a is in four registers of each
// lane. They have the layout of 16 columns of sums. If IS_K_BY_N, it is a * b, and b has 16 rows.
template <bool IS_K_BY_N>
__device__ void start_register_product(float (&sums)[64], const unsigned *a, uint64_t b,
                                       bool adds) {
    asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %69, 0;"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {" NAMES_64 "},"
                 " {%64, %65, %66, %67}, %68, adds, 1, 1, %70; }"
                 : SUMS_64
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"((int)adds),
                   "n"((int)IS_K_BY_N));
}

// Orders the warp's own use of the sums before the products that follow.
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

// Waits for all of the groups but the newest PENDING, one of which makes these sums. The compiler
// does not know that the sums change until then, so the empty statements keep it from reading one
// any earlier.
template <int PENDING = 0, int COUNT> __device__ void await_sums(float (&sums)[COUNT]) {
    await_products<PENDING>();
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        asm volatile("" : "+f"(sums[i]));
}
