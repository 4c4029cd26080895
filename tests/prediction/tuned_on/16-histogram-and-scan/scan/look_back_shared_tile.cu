// A decoupled look-back that keeps its tile in shared memory. A block takes one tile from a
// counter, and a thread scans ITEMS neighbouring elements. A tile has a volatile status, a total
// and a prefix, which fences keep in order. LOOKERS threads look back: either 1 or 32.
// variant: THREADS=256 ITEMS=8 LOOKERS=1
// variant: THREADS=128 ITEMS=4 LOOKERS=32
// variant: THREADS=512 ITEMS=16 LOOKERS=32
#include <stddef.h>

#ifndef THREADS
#define THREADS 256
#endif
#ifndef ITEMS
#define ITEMS 8
#endif
#ifndef LOOKERS
#define LOOKERS 1
#endif
// Fix 1 keeps a status and its sum in one word, with no fences. It needs 32 LOOKERS.
#ifndef FIX
#define FIX 0
#endif

constexpr int WARP = 32, TILE = THREADS * ITEMS;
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

// Returns the place of element i in shared memory. The padding avoids bank conflicts.
__device__ int padded(int i) {
    return i + i / WARP;
}

#if FIX == 1
typedef unsigned long long word;

// Writes a status and its sum in one access.
__device__ void publish(volatile word *state, int status, int sum) {
    *state = (word)status << 32 | (unsigned)sum;
}

// Returns the sum of all tiles before `tile`. The whole first warp must call it.
__device__ int look_back(volatile word *states, int tile) {
    const int lane = threadIdx.x;
    int before = 0;
    for (int other = tile - 1 - lane;; other -= WARP) {
        word both = (word)PREFIX << 32;
        if (other >= 0) {
            do
                both = states[other];
            while (both >> 32 == EMPTY);
        }
        const unsigned found = __ballot_sync(ALL_LANES, both >> 32 == PREFIX);
        before += warp_sum(!found || lane < __ffs(found) ? (int)both : 0);
        if (found)
            return before;
    }
}
#else
// Stores a sum, and then the status that announces it.
__device__ void publish(volatile int *status, int *sum, int new_status, int new_sum) {
    *sum = new_sum;
    __threadfence();
    *status = new_status;
}

// Returns the sum of all tiles before `tile`. The first LOOKERS threads must call it.
__device__ int look_back(volatile int *statuses, int *totals, int *prefixes, int tile) {
    const int lane = threadIdx.x;
    int before = 0;
    for (int other = tile - 1 - lane;; other -= LOOKERS) {
        int status = PREFIX, sum = 0;
        if (other >= 0) {
            do
                status = statuses[other];
            while (status == EMPTY);
            __threadfence();
            sum = status == PREFIX ? prefixes[other] : totals[other];
        }
#if LOOKERS == 1
        before += sum;
        if (status == PREFIX)
            return before;
#else
        const unsigned found = __ballot_sync(ALL_LANES, status == PREFIX);
        before += warp_sum(!found || lane < __ffs(found) ? sum : 0);
        if (found)
            return before;
#endif
    }
}
#endif

__global__ void scan_tiles(int *out, const int *in, size_t n, int *counter, volatile int *statuses,
                           int *totals, int *prefixes) {
    __shared__ int values[TILE + TILE / WARP], warp_totals[THREADS / WARP], tile, before_tile;
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    if (threadIdx.x == 0)
        tile = atomicAdd(counter, 1);
    __syncthreads(); // every thread reads the tile's number

    const size_t first = (size_t)tile * TILE;
    for (int j = 0; j < ITEMS; j++) {
        const int i = j * THREADS + threadIdx.x;
        values[padded(i)] = first + i < n ? in[first + i] : 0;
    }
    __syncthreads(); // a thread adds elements that other threads loaded

    int mine = 0;
    for (int j = 0; j < ITEMS; j++)
        mine += values[padded(threadIdx.x * ITEMS + j)];
    const int in_warp = warp_scan(mine);
    if (lane == WARP - 1)
        warp_totals[warp] = in_warp;
    __syncthreads(); // a warp reads the totals of the others

    const int warp_total = lane < THREADS / WARP ? warp_totals[lane] : 0;
    const int before_warp = warp_sum(lane < warp ? warp_total : 0);
    const int total = warp_sum(warp_total);
    if (threadIdx.x < LOOKERS) {
#if FIX == 1
        auto *states = (volatile word *)(counter + 2);
        if (threadIdx.x == 0)
            publish(&states[tile], TOTAL, total);
        const int before = look_back(states, tile);
        if (threadIdx.x == 0) {
            publish(&states[tile], PREFIX, before + total);
            before_tile = before;
        }
#else
        if (threadIdx.x == 0)
            publish(&statuses[tile], &totals[tile], TOTAL, total);
        const int before = look_back(statuses, totals, prefixes, tile);
        if (threadIdx.x == 0) {
            publish(&statuses[tile], &prefixes[tile], PREFIX, before + total);
            before_tile = before;
        }
#endif
    }
    __syncthreads(); // every thread reads before_tile

    int running = before_tile + before_warp + in_warp - mine;
    for (int j = 0; j < ITEMS; j++) {
        const int place = padded(threadIdx.x * ITEMS + j);
        running += values[place];
        values[place] = running;
    }
    __syncthreads(); // a thread stores results that other threads computed

    for (int j = 0; j < ITEMS; j++) {
        const int i = j * THREADS + threadIdx.x;
        if (first + i < n)
            out[first + i] = values[padded(i)];
    }
}

extern "C" void scan(int *out, const int *in, size_t n) {
    const int tiles = (n - 1) / TILE + 1;
    int *counter;
#if FIX == 1
    const size_t size_bytes = (1 + tiles) * sizeof(word); // the first word is the counter
    if (cudaMalloc(&counter, size_bytes) != cudaSuccess)
        return;
    cudaMemsetAsync(counter, 0, size_bytes);
    scan_tiles<<<tiles, THREADS>>>(out, in, n, counter, NULL, NULL, NULL);
#else
    if (cudaMalloc(&counter, (1 + 3 * tiles) * sizeof(int)) != cudaSuccess)
        return;
    int *statuses = counter + 1, *totals = statuses + tiles, *prefixes = totals + tiles;
    cudaMemsetAsync(counter, 0, (1 + tiles) * sizeof(int));
    scan_tiles<<<tiles, THREADS>>>(out, in, n, counter, statuses, totals, prefixes);
#endif
    cudaFree(counter);
}
