// Hopper's copy engine (TMA), and the barriers in shared memory (mbarriers) that it reports to.
// One thread asks for a whole box of a matrix. The engine works out the addresses, swizzles the
// rows, reads zeros past the matrix's edges and writes nothing past them.
#pragma once

#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "async_copy.cuh"

// A row of a box is 128 bytes, the longest that the engine swizzles.
using box_row = uint4[8];
template <class T> constexpr int BOX_COLS = sizeof(box_row) / sizeof(T);

// Describes `layers` row-major matrices that follow one another, and move in boxes of box_rows x
// BOX_COLS. In shared memory, the 16-byte chunk j of a box's row i lies at place j ^ i % 8 of that
// row.
template <class T>
void map_matrix(CUtensorMap *map, const T *matrix, int rows, int cols, int box_rows,
                int layers = 1) {
    static_assert(sizeof(T) <= 2);
    const cuuint64_t sizes[] = {(cuuint64_t)cols, (cuuint64_t)rows, (cuuint64_t)layers};
    const cuuint64_t step_bytes[] = {cols * sizeof(T), cols * sizeof(T) * rows};
    const cuuint32_t box[] = {BOX_COLS<T>, (cuuint32_t)box_rows, 1};
    const cuuint32_t strides[] = {1, 1, 1};
    const CUresult status = cuTensorMapEncodeTiled(
        map, sizeof(T) == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16, 3,
        (void *)matrix, sizes, step_bytes, box, strides, CU_TENSOR_MAP_INTERLEAVE_NONE,
        CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (status != CUDA_SUCCESS) {
        fprintf(stderr, "TMA cannot address the %d x %d matrix at %p: driver error %d\n", rows,
                cols, (const void *)matrix, (int)status);
        exit(EXIT_FAILURE);
    }
}

// Starts to read a description from DRAM, so that the first copy that uses it does not wait.
__device__ inline void prefetch_map(const CUtensorMap *map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

// A barrier's phase ends when it has seen `arrivals` arrivals and all the bytes that they
// announced. Then the next phase begins. Phases are told apart by parity alone.
__device__ inline void init_barrier(uint64_t *barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)),
                 "r"(arrivals)
                 : "memory");
}

__device__ inline void arrive(uint64_t *barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier))
                 : "memory");
}

// Returns the address in the cluster of the same place in the block with this rank, which may be
// this block.
__device__ inline unsigned address_in_block(const void *place, int rank) {
    unsigned there;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(there)
        : "r"(shared_address(place)), "r"(rank));
    return there;
}

// Arrives at a barrier whose address is from address_in_block.
__device__ inline void arrive_in_cluster(unsigned barrier) {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

__device__ inline void arrive_expecting(uint64_t *barrier, int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
        "r"(bytes)
        : "memory");
}

// Waits for the end of the phase with this parity. On a new barrier, parity 1 has already ended.
__device__ inline void await_phase(uint64_t *barrier, int parity) {
    int has_ended;
    do {
        asm volatile("{ .reg .pred ended; mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2;"
                     "selp.b32 %0, 1, 0, ended; }"
                     : "=r"(has_ended)
                     : "r"(shared_address(barrier)), "r"(parity)
                     : "memory");
    } while (!has_ended);
}

// Lets the engine see what this thread has written to shared memory.
__device__ inline void publish_to_engine() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Returns true in one lane of the warp, all of which must call it. The compiler then knows that one
// thread runs what follows, and starts its copies with fewer instructions.
__device__ inline bool is_elected() {
    int is_leader;
    asm volatile(
        "{ .reg .pred leader; elect.sync _|leader, 0xffffffff; selp.b32 %0, 1, 0, leader; }"
        : "=r"(is_leader));
    return is_leader;
}

// The first element of a box.
struct box_corner {
    int row, col, layer = 0;
};

// Starts to load a box. Its bytes count towards the barrier's phase.
__device__ inline void start_load(void *to, const CUtensorMap *map, box_corner at,
                                  uint64_t *barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared_address(to)),
                 "l"(map), "r"(at.col), "r"(at.row), "r"(at.layer), "r"(shared_address(barrier))
                 : "memory");
}

// Starts to load a box into several blocks of a cluster, with one read of L2. `receivers` has a bit
// for the rank of each. Its bytes count towards each block's barrier.
__device__ inline void start_multicast(void *to, const CUtensorMap *map, box_corner at,
                                       uint64_t *barrier, uint16_t receivers) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared_address(to)),
        "l"(map), "r"(at.col), "r"(at.row), "r"(at.layer), "r"(shared_address(barrier)),
        "h"(receivers)
        : "memory");
}

// Starts to store a box, as a group of its own.
__device__ inline void start_store(const CUtensorMap *map, box_corner at, const void *from) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
                 "cp.async.bulk.commit_group;" ::"l"(map),
                 "r"(at.col), "r"(at.row), "r"(at.layer), "r"(shared_address(from))
                 : "memory");
}

// Waits until all of this thread's stores but the newest PENDING have read their shared memory.
template <int PENDING> __device__ void await_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}

// Starts to store a box of 16 rows from a warp's registers, by way of `rows`. `pairs` holds 16-bit
// results, dealt out over the lanes as wgmma leaves them. The box that last used `rows` must be
// older than the warp's newest PENDING stores.
template <int PENDING>
__device__ void send_box(const CUtensorMap *map, box_corner at, box_row *rows,
                         const unsigned *pairs) {
    const int lane = threadIdx.x % 32;
    if (lane == 0)
        await_stores<PENDING>();
    __syncwarp(); // the earlier store has left the rows that the lanes now overwrite
    // An stmatrix stores four matrices of 8 x 8. Lanes 8i to 8i + 7 address the rows of matrix i.
#pragma unroll
    for (int j = 0; j < 4; j++)
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                         shared_address(&rows[lane % 16][(2 * j + lane / 16) ^ lane % 8])),
                     "r"(pairs[4 * j]), "r"(pairs[4 * j + 1]), "r"(pairs[4 * j + 2]),
                     "r"(pairs[4 * j + 3])
                     : "memory");
    publish_to_engine();
    __syncwarp(); // the engine reads what every lane wrote
    if (lane == 0)
        start_store(map, at, rows);
}

// A place in a ring of stages. The parity tells one lap from the next.
template <int STAGES> struct cursor {
    int stage = 0, parity = 0;

    __device__ void advance() {
        if (++stage == STAGES) {
            stage = 0;
            parity ^= 1;
        }
    }
};
