// What the probes' kernels and the host code that runs them, in grader/peak, agree on.
#ifndef KERNELS_PROBES_JOB_H
#define KERNELS_PROBES_JOB_H

#include <stdint.h>

// The one parameter of every probe.
struct probe_job {
    uint64_t out, in;  // addresses
    uint64_t count;    // of the tiles at `in` in memory.cu, and of its bytes in timings.cu
    uint64_t constant; // the bits of c in v * v + c, repeated to fill the word
    uint32_t steps;    // how often the work is repeated
    uint32_t run_threads, stride_bytes; // the pattern of a sweep in timings.cu
};

// fma.cu. On Hopper, fp32 does best with few chains and many warps. With fewer than 8 chains of
// 16-bit pairs, ptxas no longer deals them evenly to the two pipes that take them.
enum { FMA_THREADS = 1024, FMA_CHAINS = 8, FP32_CHAINS = 2 };
// FMAs in a trip round the loop, whose add, compare and branch take issue slots too. A longer one
// gains nothing, and at 4096 fetching its instructions costs a fifth.
enum { FMA_LOOP_LENGTH = 1024 };

// mma.cu and wgmma.cu. In every format one instruction takes a slab, 32 bytes, of each row of A and
// of B. `in` holds A's rows and then B's. `out` gets a copy of the product from each team, which is
// a warp or a warpgroup.
enum { SLAB_BYTES = 32, SLABS = 4, ROW_BYTES = SLABS * SLAB_BYTES };
enum { MMA_THREADS = 256, MMA_TEAM = 32, MMA_M = 16, MMA_N = 32 };
enum { WGMMA_THREADS = 384, WGMMA_TEAM = 128, WGMMA_M = 64, WGMMA_N = 256 };

// memory.cu. A tile is what a block reads at a time: TILE_LOADS times 16 bytes in each thread.
enum { MEMORY_THREADS = 256, TILE_LOADS = 4, TILE_BYTES = MEMORY_THREADS * TILE_LOADS * 16 };
// Word i of a buffer is (i + 1) * WORD_FACTOR. That looks random, yet its sum has a formula.
#define WORD_FACTOR UINT64_C(0x9e3779b97f4a7c15)

// timings.cu. The steps of a chain or of a sweep are a multiple of its unrolling.
enum { TIMING_THREADS = 1024, CHAIN_UNROLL = 32, SWEEP_UNROLL = 4 };
enum { LINE_BYTES = 128, TIMED_LOADS = 4096 };

#endif
