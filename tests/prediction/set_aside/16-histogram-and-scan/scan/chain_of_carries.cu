// This is a chained scan. A block scans its tile in registers, waits for the carry of the tile
// before, and passes a new carry on. A warp owns ITEMS rows of 32 neighbouring elements.
// variant: THREADS=512 ITEMS=12
// variant: THREADS=1024 ITEMS=32
#include <stddef.h>

#ifndef THREADS
#define THREADS 512
#endif
#ifndef ITEMS
#define ITEMS 12
#endif
// Fix 1 publishes a tile's total before it waits, and later tiles use it (decoupled look-back).
#ifndef FIX
#define FIX 0
#endif

constexpr int TILE = THREADS * ITEMS, WARPS = THREADS / 32;

// Returns the sum of `value` over this lane and the lanes before it.
__device__ int warp_scan(int value) {
    for (int offset = 1; offset < 32; offset *= 2) {
        const int earlier = __shfl_up_sync(0xffffffff, value, offset);
        value += threadIdx.x % 32 >= offset ? earlier : 0;
    }
    return value;
}

#if FIX == 1
constexpr int EMPTY = 0, HAS_TOTAL = 1, HAS_CARRY = 2;

// Publishes the tile's total and then its carry. Returns the sum of all earlier tiles.
// The totals are stored after the carries.
__device__ int pass_carry(volatile int *ready, volatile int *carries, int tile, int total) {
    volatile int *totals = carries + gridDim.x;
    totals[tile] = total;
    __threadfence();
    ready[tile] = HAS_TOTAL;

    int carry = 0;
    for (int other = tile - 1; other >= 0; other--) {
        int status;
        do {
            status = ready[other];
        } while (status == EMPTY);
        __threadfence();
        if (status == HAS_CARRY) {
            carry += carries[other];
            break;
        }
        carry += totals[other];
    }
    carries[tile] = carry + total;
    __threadfence();
    ready[tile] = HAS_CARRY;
    return carry;
}
#else
// Waits for the sum of all earlier tiles, publishes this tile's carry, and returns that sum.
__device__ int pass_carry(volatile int *ready, volatile int *carries, int tile, int total) {
    int carry = 0;
    if (tile > 0) {
        while (ready[tile - 1] == 0) {
        }
        __threadfence();
        carry = carries[tile - 1];
    }
    carries[tile] = carry + total;
    __threadfence();
    ready[tile] = 1;
    return carry;
}
#endif

__global__ void __launch_bounds__(THREADS)
    chained_scan(int *out, const int *in, int n, int *counter, int *ready, int *carries) {
    __shared__ int tile, before_warp[WARPS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    if (threadIdx.x == 0)
        tile = atomicAdd(counter, 1);
    __syncthreads(); // every thread reads the tile's number

    const int first = tile * TILE + warp * 32 * ITEMS + lane;
    int values[ITEMS], running = 0;
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        values[k] = first + 32 * k < n ? in[first + 32 * k] : 0;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        values[k] = running + warp_scan(values[k]);
        running = __shfl_sync(0xffffffff, values[k], 31);
    }
    if (lane == 0)
        before_warp[warp] = running;
    __syncthreads(); // warp 0 reads the totals of all warps

    if (warp == 0) {
        const int own = lane < WARPS ? before_warp[lane] : 0;
        const int inclusive = warp_scan(own);
        int carry = 0;
        if (lane == 31)
            carry = pass_carry(ready, carries, tile, inclusive);
        carry = __shfl_sync(0xffffffff, carry, 31);
        if (lane < WARPS)
            before_warp[lane] = carry + inclusive - own;
    }
    __syncthreads(); // every warp reads the sum that warp 0 wrote for it

    const int before = before_warp[warp];
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        if (first + 32 * k < n)
            out[first + 32 * k] = before + values[k];
}

extern "C" void scan(int *out, const int *in, size_t n) {
    const int tiles = (n + TILE - 1) / TILE;
    int *scratch;
#if FIX == 1
    if (cudaMalloc(&scratch, (1 + 3 * tiles) * sizeof(int)) != cudaSuccess)
        return;
#else
    if (cudaMalloc(&scratch, (1 + 2 * tiles) * sizeof(int)) != cudaSuccess)
        return;
#endif
    cudaMemsetAsync(scratch, 0, (1 + tiles) * sizeof(int));
    chained_scan<<<tiles, THREADS>>>(out, in, n, scratch, scratch + 1, scratch + 1 + tiles);
    cudaFree(scratch);
}
