// A decoupled look-back that does not keep its tile: it reads the input once for the total, and
// again for the scan. A block takes one tile from a counter, and a warp owns ITEMS rows of 32
// elements. A status is a cuda::atomic_ref, with release and acquire. The last warp looks back, or
// every warp does so for itself if EVERY_WARP is 1.
// variant: THREADS=1024 ITEMS=1 EVERY_WARP=0
// variant: THREADS=256 ITEMS=24 EVERY_WARP=1
// variant: THREADS=1024 ITEMS=16 EVERY_WARP=0
#include <cuda/atomic>
#include <stddef.h>

#ifndef THREADS
#define THREADS 1024
#endif
#ifndef ITEMS
#define ITEMS 1
#endif
#ifndef EVERY_WARP
#define EVERY_WARP 0
#endif
// Fix 1 keeps a status and its sum in one word. Fix 2 also keeps the tile in registers. Fix 3 loads
// an int4 at a time for the total of a whole tile.
#ifndef FIX
#define FIX 0
#endif

constexpr int WARP = 32, WARPS = THREADS / WARP, TILE = THREADS * ITEMS;
constexpr unsigned ALL_LANES = 0xffffffff;
enum { EMPTY, TOTAL, PREFIX };

#if FIX == 1 || FIX == 2
typedef unsigned long long tile_state;
typedef cuda::atomic_ref<tile_state, cuda::thread_scope_device> atomic_state;

// Writes a status and its sum in one access.
__device__ void publish(tile_state &state, int status, int sum) {
    atomic_state(state).store((tile_state)status << 32 | (unsigned)sum, cuda::memory_order_relaxed);
}
#else
typedef cuda::atomic_ref<int, cuda::thread_scope_device> atomic_status;
struct tile_state {
    int status, total, prefix;
};
#endif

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

// Returns the sum of all tiles before `tile`, to every lane. All 32 lanes must call it.
__device__ int look_back(tile_state *states, int tile) {
    const int lane = threadIdx.x % WARP;
    int before = 0;
    for (int other = tile - 1 - lane;; other -= WARP) {
        int status = PREFIX, sum = 0;
        do { // the warp reads all 32 statuses again while any is empty
#if FIX == 1 || FIX == 2
            if (other >= 0) {
                const tile_state both =
                    atomic_state(states[other]).load(cuda::memory_order_relaxed);
                status = both >> 32;
                sum = (int)both;
            }
#else
            if (other >= 0)
                status = atomic_status(states[other].status).load(cuda::memory_order_acquire);
#endif
        } while (__any_sync(ALL_LANES, status == EMPTY));
        const unsigned found = __ballot_sync(ALL_LANES, status == PREFIX);
#if FIX == 1 || FIX == 2
        if (found && lane >= __ffs(found))
            sum = 0;
#else
        if (other >= 0 && (!found || lane < __ffs(found)))
            sum = status == PREFIX ? states[other].prefix : states[other].total;
#endif
        before += warp_sum(sum);
        if (found)
            return before;
    }
}

__global__ void __launch_bounds__(THREADS)
    scan_tiles(int *out, const int *in, size_t n, tile_state *states, int *counter) {
    __shared__ int warp_totals[WARPS], tile;
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    if (threadIdx.x == 0)
        tile = atomicAdd(counter, 1);
    __syncthreads(); // every thread reads the tile's number

    const size_t first = (size_t)tile * TILE + warp * ITEMS * WARP + lane;
    int mine = 0;
#if FIX == 2
    int kept[ITEMS];
#pragma unroll
    for (int j = 0; j < ITEMS; j++) {
        kept[j] = first + j * WARP < n ? in[first + j * WARP] : 0;
        mine += kept[j];
    }
#elif FIX == 3
    if ((size_t)(tile + 1) * TILE <= n) {
        for (int j = 0; j < ITEMS / 4; j++) {
            const int4 v = ((const int4 *)(in + first - lane))[j * WARP + lane];
            mine += v.x + v.y + v.z + v.w;
        }
    } else {
        for (int j = 0; j < ITEMS; j++)
            mine += first + j * WARP < n ? in[first + j * WARP] : 0;
    }
#else
    for (int j = 0; j < ITEMS; j++)
        mine += first + j * WARP < n ? in[first + j * WARP] : 0;
#endif
    mine = warp_sum(mine);
    if (lane == 0)
        warp_totals[warp] = mine;
    __syncthreads(); // a warp reads the totals of the others

    const int warp_total = lane < WARPS ? warp_totals[lane] : 0;
    int before = 0;
    if (EVERY_WARP || warp == WARPS - 1) {
        const int total = warp_sum(warp_total);
        if (threadIdx.x == THREADS - 1) {
#if FIX == 1 || FIX == 2
            publish(states[tile], TOTAL, total);
#else
            states[tile].total = total;
            atomic_status(states[tile].status).store(TOTAL, cuda::memory_order_release);
#endif
        }
        before = look_back(states, tile);
        if (threadIdx.x == THREADS - 1) {
#if FIX == 1 || FIX == 2
            publish(states[tile], PREFIX, before + total);
#else
            states[tile].prefix = before + total;
            atomic_status(states[tile].status).store(PREFIX, cuda::memory_order_release);
#endif
        }
    }
#if !EVERY_WARP
    __shared__ int before_tile;
    if (threadIdx.x == THREADS - 1)
        before_tile = before;
    __syncthreads(); // every thread reads before_tile
    before = before_tile;
#endif

    before += warp_sum(lane < warp ? warp_total : 0);
#if FIX == 2
#pragma unroll
#endif
    for (int j = 0; j < ITEMS; j++) {
        const size_t i = first + j * WARP;
#if FIX == 2
        const int result = before + warp_scan(kept[j]);
#else
        const int result = before + warp_scan(i < n ? in[i] : 0);
#endif
        if (i < n)
            out[i] = result;
        before = __shfl_sync(ALL_LANES, result, WARP - 1);
    }
}

extern "C" void scan(int *out, const int *in, size_t n) {
    const int tiles = (n - 1) / TILE + 1;
    const size_t size_bytes = tiles * sizeof(tile_state) + sizeof(int); // the counter is last
    tile_state *states;
    if (cudaMalloc(&states, size_bytes) != cudaSuccess)
        return;
    cudaMemsetAsync(states, 0, size_bytes);
    scan_tiles<<<tiles, THREADS>>>(out, in, n, states, (int *)(states + tiles));
    cudaFree(states);
}
