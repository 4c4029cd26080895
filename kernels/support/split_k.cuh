// Adds up the sums of the blocks of a cluster, which have each multiplied one slice of k for the
// same tile. The sums travel through distributed shared memory, so this needs no second kernel.
#pragma once

#include "tma.cuh"

// Waits for all the threads of the cluster that have not ended.
__device__ inline void await_cluster() {
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

// Adds one warp's sums from all the slices, always in the same order, and returns whether this
// block now has the total. The blocks take turns to own a warp's rows, and the others send their
// sums into the owner's `spare` memory. `received` is the warp's own new barrier, for one arrival.
// blockIdx.y is the slice, and all 8 warps that have sums must call this.
template <int N, class Memory>
__device__ bool add_slices(float (&sums)[N / 2], Memory &spare, uint64_t *received, int slices,
                           int warp) {
    using warp_sums = float4[N / 8][32];
    static_assert(12 * sizeof(warp_sums) <= sizeof spare, "8 warps in 7 slices need the most room");
    warp_sums *inbox = (warp_sums *)&spare + warp / slices * (slices - 1);
    const int owner = warp % slices, slice = blockIdx.y, lane = threadIdx.x % 32;
    await_cluster(); // no warp of any block reads `spare` any more
    if (slice != owner) {
        const unsigned to = address_in_block(&inbox[slice - (slice > owner)][0][lane], owner);
        const unsigned there = address_in_block(received, owner);
#pragma unroll
        for (int i = 0; i < N / 8; i++)
            asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32"
                         " [%0], {%2, %3, %4, %5}, [%1];" ::"r"(to + i * (int)sizeof inbox[0][0]),
                         "r"(there), "f"(sums[4 * i]), "f"(sums[4 * i + 1]), "f"(sums[4 * i + 2]),
                         "f"(sums[4 * i + 3])
                         : "memory");
        return false;
    }
    if (lane == 0)
        arrive_expecting(received, (slices - 1) * sizeof(warp_sums));
    await_phase(received, 0);
#pragma unroll 1
    for (int other = 0; other < slices - 1; other++) {
#pragma unroll
        for (int i = 0; i < N / 8; i++) {
            const float4 four = inbox[other][i][lane];
            sums[4 * i] += four.x;
            sums[4 * i + 1] += four.y;
            sums[4 * i + 2] += four.z;
            sums[4 * i + 3] += four.w;
        }
    }
    return true;
}
