// A decoupled look-back that keeps its tile in registers. A warp owns ROWS rows of 128 elements,
// and a lane owns one int4 of each row. The status and the sum share a word, which is accessed with
// atomics if ATOMICS is 1, and as a volatile otherwise. The first warp looks back. If BLOCKS is 0,
// a block takes one tile from a counter. Otherwise BLOCKS blocks take tiles until none is left.
// variant: THREADS=512 ROWS=8 ATOMICS=0 BLOCKS=0
// variant: THREADS=128 ROWS=3 ATOMICS=1 BLOCKS=0
#include <stddef.h>

#ifndef THREADS
#define THREADS 512
#endif
#ifndef ROWS
#define ROWS 8
#endif
#ifndef ATOMICS
#define ATOMICS 0
#endif
#ifndef BLOCKS
#define BLOCKS 0
#endif

typedef unsigned long long word;
constexpr int WARP = 32, ROW = 4 * WARP, TILE = THREADS * ROWS * 4;
constexpr unsigned ALL_LANES = 0xffffffff;
enum { EMPTY, TOTAL, PREFIX };

// Returns the sum of `value` over this lane and the lanes before it.
__device__ int warp_scan(int value) {
    for (int offset = 1; offset < WARP; offset *= 2) {
        const int earlier = __shfl_up_sync(ALL_LANES, value, offset);
        value += threadIdx.x % WARP >= offset ? earlier : 0;
    }
    return value;
}

// Returns the sum of `value` over the whole warp, to every lane.
__device__ int warp_sum(int value) {
    for (int offset = WARP / 2; offset > 0; offset /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, offset);
    return value;
}

// Writes a status and its sum in one access.
__device__ void publish(word *state, int status, int sum) {
    const word both = (word)status << 32 | (unsigned)sum;
    if (ATOMICS)
        atomicExch(state, both);
    else
        *(volatile word *)state = both;
}

// Returns a tile's word as soon as the tile has published a sum.
__device__ word wait_for(word *state) {
    word both;
    do
        both = ATOMICS ? atomicAdd(state, 0) : *(volatile word *)state;
    while (both >> 32 == EMPTY);
    return both;
}

// Returns the sum of all tiles before `tile`. The whole first warp must call it.
__device__ int look_back(word *states, int tile) {
    const int lane = threadIdx.x;
    int before = 0;
    unsigned found = 0;
    for (int other = tile - 1 - lane; !found; other -= WARP) {
        const word both = other >= 0 ? wait_for(&states[other]) : (word)PREFIX << 32;
        found = __ballot_sync(ALL_LANES, both >> 32 == PREFIX);
        before += warp_sum(!found || lane < __ffs(found) ? (int)both : 0);
    }
    return before;
}

// Returns the four elements from i on, with zeros after the end of the array.
__device__ int4 load_four(const int *in, size_t i, size_t n) {
    if (i + 4 <= n)
        return *(const int4 *)(in + i);
    return make_int4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0, 0);
}

// Stores those of the four elements from i on that are inside the array.
__device__ void store_four(int *out, size_t i, size_t n, int4 four) {
    if (i + 4 <= n) {
        *(int4 *)(out + i) = four;
        return;
    }
    if (i < n)
        out[i] = four.x;
    if (i + 1 < n)
        out[i + 1] = four.y;
    if (i + 2 < n)
        out[i + 2] = four.z;
}

__global__ void __launch_bounds__(THREADS)
    scan_tiles(int *out, const int *in, size_t n, word *states, int *counter, int tiles) {
    __shared__ int warp_totals[THREADS / WARP], next_tile, before_tile;
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    do {
        if (threadIdx.x == 0)
            next_tile = atomicAdd(counter, 1);
        __syncthreads(); // every thread reads the tile's number
        const int tile = next_tile;
        if (tile >= tiles)
            return;

        const size_t first = (size_t)tile * TILE + warp * ROWS * ROW + 4 * lane;
        int4 rows[ROWS];
        int mine = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            rows[r] = load_four(in, first + r * ROW, n);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            rows[r].y += rows[r].x;
            rows[r].z += rows[r].y;
            rows[r].w += rows[r].z;
            mine += rows[r].w;
        }
        mine = warp_sum(mine);
        if (lane == 0)
            warp_totals[warp] = mine;
        __syncthreads(); // a warp reads the totals of the others

        const int warp_total = lane < THREADS / WARP ? warp_totals[lane] : 0;
        if (warp == 0) {
            const int total = warp_sum(warp_total);
            if (lane == 0)
                publish(&states[tile], TOTAL, total);
            const int before = look_back(states, tile);
            if (lane == 0) {
                publish(&states[tile], PREFIX, before + total);
                before_tile = before;
            }
        }
        __syncthreads(); // every thread reads before_tile

        int before_row = before_tile + warp_sum(lane < warp ? warp_total : 0);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const int4 v = rows[r];
            const int last = before_row + warp_scan(v.w), base = last - v.w;
            store_four(out, first + r * ROW, n,
                       make_int4(base + v.x, base + v.y, base + v.z, last));
            before_row = __shfl_sync(ALL_LANES, last, WARP - 1);
        }
    } while (BLOCKS > 0);
}

extern "C" void scan(int *out, const int *in, size_t n) {
    const int tiles = (n - 1) / TILE + 1;
    const size_t size_bytes = (tiles + 1) * sizeof(word); // the last word is the counter
    word *states;
    if (cudaMalloc(&states, size_bytes) != cudaSuccess)
        return;
    cudaMemsetAsync(states, 0, size_bytes);
    const int blocks = BLOCKS > 0 && BLOCKS < tiles ? BLOCKS : tiles;
    scan_tiles<<<blocks, THREADS>>>(out, in, n, states, (int *)(states + tiles), tiles);
    cudaFree(states);
}
