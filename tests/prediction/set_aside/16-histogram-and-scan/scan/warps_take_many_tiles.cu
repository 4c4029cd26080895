// A fixed number of blocks stay until the array is finished. Each warp works alone: it takes a
// tile of ROWS rows of 128 elements from a counter, keeps the tile in registers, and does its own
// look-back. The status and the sum share one word. There is no shared memory and no barrier.
// variant: ROWS=2 THREADS=256 BLOCKS=1056
// variant: ROWS=8 THREADS=128 BLOCKS=264
// variant: ROWS=24 THREADS=128 BLOCKS=396
#include <stddef.h>

#ifndef ROWS
#define ROWS 8
#endif
#ifndef THREADS
#define THREADS 128
#endif
#ifndef BLOCKS
#define BLOCKS 264
#endif
// Fix 1 puts the states 32 bytes apart, and lets a whole block own a tile.
#ifndef FIX
#define FIX 0
#endif

typedef unsigned long long u64;
constexpr unsigned FULL = 0xffffffff;
#if FIX == 1
constexpr int WARPS = THREADS / 32, TILE = WARPS * ROWS * 128;
constexpr int SPACING = 4; // words from one tile's state to the next
#else
constexpr int TILE = ROWS * 128;
#endif
constexpr u64 TOTAL = 1ull << 32, PREFIX = 2ull << 32;

// Returns the sum of `value` over this lane and the lanes before it.
__device__ int warp_scan(int value) {
    for (int offset = 1; offset < 32; offset *= 2) {
        const int earlier = __shfl_up_sync(FULL, value, offset);
        value += threadIdx.x % 32 >= offset ? earlier : 0;
    }
    return value;
}

// Returns the sum of `value` over the whole warp, to every lane.
__device__ int warp_sum(int value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_xor_sync(FULL, value, offset);
    return value;
}

// Loads four elements. An element after the end of the array counts as zero.
__device__ int4 load4(const int *in, int i, int n) {
    if (i + 4 <= n)
        return *(const int4 *)(in + i);
    return make_int4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0, 0);
}

// Stores those of the four elements that are inside the array.
__device__ void store4(int *out, int i, int n, int4 v) {
    if (i + 4 <= n) {
        *(int4 *)(out + i) = v;
        return;
    }
    if (i < n)
        out[i] = v.x;
    if (i + 1 < n)
        out[i + 1] = v.y;
    if (i + 2 < n)
        out[i + 2] = v.z;
}

// Returns the sum of all tiles before `tile`, to every lane.
__device__ int sum_before(volatile u64 *states, int tile) {
    const int lane = threadIdx.x % 32;
    int sum = 0;
    for (int other = tile - 1 - lane;; other -= 32) {
        u64 state = PREFIX;
        if (other >= 0) {
            do {
#if FIX == 1
                state = states[other * SPACING];
#else
                state = states[other];
#endif
            } while (state < TOTAL);
        }
        const unsigned prefixes = __ballot_sync(FULL, state >= PREFIX);
        if (prefixes == 0 || lane < __ffs(prefixes))
            sum += (int)state;
        if (prefixes != 0)
            return warp_sum(sum);
    }
}

__global__ void scan_by_warps(int *out, const int *in, int n, volatile u64 *states, int *counter) {
    const int lane = threadIdx.x % 32;
    while (true) {
#if FIX == 1
        __shared__ int ticket, before_tile, warp_totals[WARPS];
        const int warp = threadIdx.x / 32;
        if (threadIdx.x == 0)
            ticket = atomicAdd(counter, 1);
        __syncthreads(); // every thread reads the ticket
        const int tile = ticket;
        if (tile * TILE >= n)
            return;
        const int first = tile * TILE + warp * ROWS * 128 + 4 * lane;
#else
        const int tile = __shfl_sync(FULL, lane == 0 ? atomicAdd(counter, 1) : 0, 0);
        if (tile * TILE >= n)
            return;
        const int first = tile * TILE + 4 * lane;
#endif
        int4 rows[ROWS];
        int total = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            rows[r] = load4(in, first + 128 * r, n);
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            total += rows[r].x + rows[r].y + rows[r].z + rows[r].w;
        total = warp_sum(total);

#if FIX == 1
        if (lane == 0)
            warp_totals[warp] = total;
        __syncthreads(); // every warp reads the totals of the other warps
        if (warp == 0) {
            const int tile_total = warp_sum(lane < WARPS ? warp_totals[lane] : 0);
            if (lane == 0)
                states[tile * SPACING] = TOTAL | (unsigned)tile_total;
            const int before = sum_before(states, tile);
            if (lane == 0) {
                states[tile * SPACING] = PREFIX | (unsigned)(before + tile_total);
                before_tile = before;
            }
        }
        __syncthreads(); // every thread reads the result of the look-back
        int running = before_tile + warp_sum(lane < warp ? warp_totals[lane] : 0);
#else
        if (lane == 0)
            states[tile] = TOTAL | (unsigned)total;
        int running = sum_before(states, tile);
        if (lane == 0)
            states[tile] = PREFIX | (unsigned)(running + total);
#endif

#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const int4 v = rows[r];
            const int w = running + warp_scan(v.x + v.y + v.z + v.w);
            const int z = w - v.w, y = z - v.z;
            store4(out, first + 128 * r, n, make_int4(y - v.y, y, z, w));
            running = __shfl_sync(FULL, w, 31);
        }
    }
}

extern "C" void scan(int *out, const int *in, size_t n) {
#if FIX == 1
    const int tiles = (n + TILE - 1) / TILE, words = tiles * SPACING;
    u64 *states;
    if (cudaMalloc(&states, (words + 1) * sizeof(u64)) != cudaSuccess)
        return;
    cudaMemsetAsync(states, 0, (words + 1) * sizeof(u64));
    const int blocks = tiles < BLOCKS ? tiles : BLOCKS;
    scan_by_warps<<<blocks, THREADS>>>(out, in, n, states, (int *)(states + words));
#else
    const int tiles = (n + TILE - 1) / TILE, needed = (tiles - 1) / (THREADS / 32) + 1;
    u64 *states;
    if (cudaMalloc(&states, (tiles + 1) * sizeof(u64)) != cudaSuccess)
        return;
    cudaMemsetAsync(states, 0, (tiles + 1) * sizeof(u64));
    const int blocks = needed < BLOCKS ? needed : BLOCKS;
    scan_by_warps<<<blocks, THREADS>>>(out, in, n, states, (int *)(states + tiles));
#endif
    cudaFree(states);
}
