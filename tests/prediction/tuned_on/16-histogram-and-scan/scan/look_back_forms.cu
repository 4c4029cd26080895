// A single-pass scan in all the forms that the model's look-back constants were fitted to. A tile
// belongs to a block, or to a warp if OWNER is 32. A lane keeps ROWS int4s of it.
//   LOOKERS  1 or 32 threads of the first warp look back; with 0, every warp does so for itself
//   STATE    0: one volatile word; 1: one word, by atomics; 2: two words, with fences;
//            3: two words, with release and acquire
//   SPACING  the bytes from one tile's state to the next
//   TURNS    0: an owner takes one tile from a counter; 1: it takes tiles until none is left;
//            2: it takes every tile whose number is its own, modulo the number of owners
//   SERIAL   a tile publishes only its prefix, so the tiles form a chain
// variant: THREADS=1024 ROWS=4 LOOKERS=32 STATE=3
// variant: THREADS=1024 ROWS=1 LOOKERS=1 STATE=0
// variant: THREADS=256 ROWS=1 LOOKERS=32 STATE=2
// variant: THREADS=512 ROWS=8 LOOKERS=32 STATE=2
// variant: THREADS=256 ROWS=4 LOOKERS=32 STATE=0
// variant: THREADS=512 ROWS=2 LOOKERS=32 STATE=0
// variant: THREADS=128 ROWS=2 LOOKERS=32 STATE=0
// variant: THREADS=256 ROWS=4 LOOKERS=32 STATE=2
// variant: THREADS=256 ROWS=2 LOOKERS=32 STATE=2
// variant: THREADS=256 ROWS=4 LOOKERS=0 STATE=2 SPACING=128
// variant: THREADS=128 ROWS=4 LOOKERS=32 STATE=1
// variant: THREADS=256 ROWS=2 LOOKERS=1 STATE=2
// variant: THREADS=128 ROWS=4 LOOKERS=32 STATE=3
// variant: THREADS=512 ROWS=1 LOOKERS=0 STATE=2
// variant: THREADS=1024 ROWS=2 LOOKERS=32 STATE=0
// variant: THREADS=512 ROWS=4 LOOKERS=0 STATE=1
// variant: THREADS=128 ROWS=2 LOOKERS=32 STATE=2
// variant: THREADS=256 ROWS=4 LOOKERS=32 STATE=3
// variant: THREADS=256 ROWS=8 LOOKERS=32 STATE=1 SPACING=32
// variant: THREADS=256 ROWS=8 LOOKERS=32 STATE=2 SPACING=32
// variant: THREADS=128 ROWS=8 LOOKERS=0 STATE=2 SPACING=128
// variant: THREADS=256 ROWS=4 LOOKERS=1 STATE=0 SPACING=32
// variant: THREADS=512 ROWS=4 LOOKERS=32 STATE=0
// variant: THREADS=1024 ROWS=2 LOOKERS=1 STATE=0 SPACING=128
// variant: THREADS=256 ROWS=1 LOOKERS=1 STATE=1 SPACING=32
// variant: THREADS=1024 ROWS=8 LOOKERS=1 STATE=3
// variant: THREADS=512 ROWS=4 LOOKERS=32 STATE=2
// variant: THREADS=256 ROWS=1 LOOKERS=1 STATE=2
// variant: THREADS=1024 ROWS=4 LOOKERS=32 STATE=1
// variant: THREADS=128 ROWS=4 LOOKERS=32 STATE=2
// variant: THREADS=256 ROWS=8 LOOKERS=32 STATE=2
// variant: THREADS=512 ROWS=8 LOOKERS=32 STATE=1
// variant: THREADS=512 ROWS=4 LOOKERS=0 STATE=3
// variant: THREADS=512 ROWS=4 LOOKERS=32 STATE=3
// variant: THREADS=256 ROWS=4 LOOKERS=0 STATE=0
// variant: THREADS=128 ROWS=8 LOOKERS=1 STATE=0
// variant: THREADS=256 ROWS=16 LOOKERS=32 STATE=0 SPACING=128 OWNER=32
// variant: THREADS=128 ROWS=8 LOOKERS=32 STATE=2 SPACING=32 OWNER=32
// variant: THREADS=128 ROWS=16 LOOKERS=32 STATE=0 OWNER=32
// variant: THREADS=256 ROWS=16 LOOKERS=32 STATE=1 OWNER=32
// variant: THREADS=256 ROWS=2 LOOKERS=0 STATE=2 TURNS=1 SM_BLOCKS=2
// variant: THREADS=256 ROWS=8 LOOKERS=32 STATE=1 TURNS=1 SM_BLOCKS=1
// variant: THREADS=512 ROWS=1 LOOKERS=32 STATE=2 TURNS=1 SM_BLOCKS=2
// variant: THREADS=256 ROWS=8 LOOKERS=0 STATE=2 TURNS=1 SM_BLOCKS=2
// variant: THREADS=512 ROWS=4 LOOKERS=1 STATE=3 TURNS=1 SM_BLOCKS=2
// variant: THREADS=1024 ROWS=4 LOOKERS=32 STATE=2 TURNS=1 SM_BLOCKS=1
// variant: THREADS=256 ROWS=4 LOOKERS=1 STATE=1 SPACING=32 TURNS=1 SM_BLOCKS=1
// variant: THREADS=128 ROWS=4 LOOKERS=0 STATE=2 TURNS=1 SM_BLOCKS=8
// variant: THREADS=128 ROWS=2 LOOKERS=1 STATE=1 TURNS=1 SM_BLOCKS=4
// variant: THREADS=256 ROWS=4 LOOKERS=0 STATE=2 TURNS=1 SM_BLOCKS=1
// variant: THREADS=128 ROWS=2 LOOKERS=32 STATE=1 TURNS=1 SM_BLOCKS=4
// variant: THREADS=128 ROWS=8 LOOKERS=0 STATE=0 SPACING=128 TURNS=1 SM_BLOCKS=8
// variant: THREADS=256 ROWS=4 LOOKERS=32 STATE=1 TURNS=1 SM_BLOCKS=8
// variant: THREADS=256 ROWS=16 LOOKERS=32 STATE=2 TURNS=1 SM_BLOCKS=1 OWNER=32
// variant: THREADS=128 ROWS=8 LOOKERS=1 STATE=0 TURNS=1 SM_BLOCKS=8 OWNER=32
// variant: THREADS=256 ROWS=8 LOOKERS=1 STATE=0 SPACING=32 TURNS=1 SM_BLOCKS=8 OWNER=32
// variant: THREADS=128 ROWS=8 LOOKERS=32 STATE=2 TURNS=1 SM_BLOCKS=8 OWNER=32
// variant: THREADS=256 ROWS=8 LOOKERS=32 STATE=0 SPACING=128 TURNS=2 SM_BLOCKS=2
// variant: THREADS=128 ROWS=8 LOOKERS=32 STATE=1 TURNS=2 SM_BLOCKS=4
// variant: THREADS=256 ROWS=2 LOOKERS=32 STATE=3 TURNS=2 SM_BLOCKS=1
// variant: THREADS=512 ROWS=4 LOOKERS=32 STATE=0 TURNS=2 SM_BLOCKS=1
// variant: THREADS=256 ROWS=8 LOOKERS=32 STATE=0 TURNS=2 SM_BLOCKS=8
// variant: THREADS=256 ROWS=8 LOOKERS=32 STATE=2 TURNS=2 SM_BLOCKS=2
// variant: THREADS=256 ROWS=4 LOOKERS=32 STATE=0 SPACING=32 TURNS=2 SM_BLOCKS=2
// variant: THREADS=256 ROWS=8 LOOKERS=1 STATE=0 SPACING=32 TURNS=2 SM_BLOCKS=1 OWNER=32
// variant: THREADS=256 ROWS=4 LOOKERS=1 STATE=0 SERIAL=1
// variant: THREADS=256 ROWS=4 LOOKERS=1 STATE=3 SPACING=128 SERIAL=1
// variant: THREADS=512 ROWS=2 LOOKERS=1 STATE=3 SERIAL=1
// variant: THREADS=512 ROWS=8 LOOKERS=1 STATE=3 SERIAL=1
// variant: THREADS=128 ROWS=8 LOOKERS=1 STATE=3 SERIAL=1 TURNS=1 SM_BLOCKS=2
// variant: THREADS=512 ROWS=2 LOOKERS=1 STATE=0 SERIAL=1 TURNS=2 SM_BLOCKS=2
#include <cuda/atomic>
#include <stddef.h>

#ifndef THREADS
#define THREADS 256
#endif
#ifndef OWNER
#define OWNER THREADS
#endif
#ifndef ROWS
#define ROWS 4
#endif
#ifndef LOOKERS
#define LOOKERS 32
#endif
#ifndef STATE
#define STATE 0
#endif
#ifndef SPACING
#define SPACING (STATE < 2 ? 8 : 12)
#endif
#ifndef TURNS
#define TURNS 0
#endif
#ifndef SM_BLOCKS
#define SM_BLOCKS 2 // if TURNS is not 0
#endif
#ifndef SERIAL
#define SERIAL 0
#endif

constexpr unsigned ALL_LANES = 0xffffffff;
constexpr int TILE = OWNER * ROWS * 4, WARPS = OWNER / 32;
enum { EMPTY, TOTAL, PREFIX };

typedef unsigned long long word;
typedef cuda::atomic_ref<int, cuda::thread_scope_device> atomic_int;

__device__ void publish(char *states, int tile, int status, int sum) {
    int *state = (int *)(states + (size_t)tile * SPACING);
    if (STATE == 0) {
        *(volatile word *)state = (word)status << 32 | (unsigned)sum;
    } else if (STATE == 1) {
        atomicExch((word *)state, (word)status << 32 | (unsigned)sum);
    } else if (STATE == 2) {
        ((volatile int *)state)[status] = sum;
        __threadfence(); // the sum must arrive before the status
        *(volatile int *)state = status;
    } else {
        state[status] = sum;
        atomic_int(*state).store(status, cuda::memory_order_release);
    }
}

// Waits until a tile has published a sum, and returns its status.
__device__ int await_sum(int *sum, char *states, int tile) {
    int *state = (int *)(states + (size_t)tile * SPACING);
    if (STATE < 2) {
        word both;
        do
            both = STATE ? atomicAdd((word *)state, 0) : *(volatile word *)state;
        while (both >> 32 == EMPTY);
        *sum = (int)both;
        return both >> 32;
    }
    int status;
    do
        status = STATE == 2 ? *(volatile int *)state
                            : atomic_int(*state).load(cuda::memory_order_acquire);
    while (status == EMPTY);
    if (STATE == 2)
        __threadfence(); // the sum must be read after the status
    *sum = ((volatile int *)state)[status];
    return status;
}

// Returns the sum of `value` over this lane and the lanes before it.
__device__ int warp_scan(int value) {
    for (int offset = 1; offset < 32; offset *= 2) {
        const int earlier = __shfl_up_sync(ALL_LANES, value, offset);
        value += threadIdx.x % 32 >= offset ? earlier : 0;
    }
    return value;
}

// Returns the sum of all the tiles before this one. A whole warp calls it.
__device__ int look_back(char *states, int tile) {
    const int lane = threadIdx.x % 32;
    int before = 0, sum = 0;
    if (LOOKERS == 1) {
        for (int other = tile - 1; lane == 0 && other >= 0; other--) {
            const int status = await_sum(&sum, states, other);
            before += sum;
            if (status == PREFIX)
                break;
        }
        return __shfl_sync(ALL_LANES, before, 0);
    }
    for (unsigned found = 0; !found; tile -= 32) {
        sum = 0;
        found = __ballot_sync(ALL_LANES,
                              tile <= lane || await_sum(&sum, states, tile - 1 - lane) == PREFIX);
        before += __shfl_sync(ALL_LANES, warp_scan(sum), found ? __ffs(found) - 1 : 31);
    }
    return before;
}

// Returns the first thread's value to all the threads of an owner.
__device__ int broadcast(int value) {
    __shared__ int shared;
    if (OWNER == 32)
        return __shfl_sync(ALL_LANES, value, 0);
    __syncthreads(); // nobody still reads the last value
    if (threadIdx.x == 0)
        shared = value;
    __syncthreads(); // every thread reads the new value
    return shared;
}

__device__ int4 load_four(const int *in, int i, int n) {
    return make_int4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0,
                     i + 3 < n ? in[i + 3] : 0);
}

__device__ void scan_tile(int *out, const int *in, int n, char *states, int tile) {
    __shared__ int warp_totals[WARPS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x % OWNER / 32;
    const int first = tile * TILE + warp * ROWS * 128 + lane * 4;
    const bool is_whole = (tile + 1) * TILE <= n;
    int4 rows[ROWS];
    if (is_whole)
        for (int j = 0; j < ROWS; j++)
            rows[j] = *(const int4 *)&in[first + j * 128];
    else
        for (int j = 0; j < ROWS; j++)
            rows[j] = load_four(in, first + j * 128, n);
    int total = 0, before = 0;
    for (int j = 0; j < ROWS; j++)
        total += rows[j].x + rows[j].y + rows[j].z + rows[j].w;
    total = __shfl_sync(ALL_LANES, warp_scan(total), 31);
    if (OWNER > 32) {
        if (lane == 0)
            warp_totals[warp] = total;
        __syncthreads(); // below, a warp reads the totals of all warps
        const int own = total, through = warp_scan(lane < WARPS ? warp_totals[lane] : 0);
        before = __shfl_sync(ALL_LANES, through, warp) - own;
        total = __shfl_sync(ALL_LANES, through, 31);
    }

    int before_tile = 0;
    if (!SERIAL && warp == 0 && lane == 0)
        publish(states, tile, TOTAL, total);
    if (warp == 0 || LOOKERS == 0)
        before_tile = look_back(states, tile);
    if (warp == 0 && lane == 0)
        publish(states, tile, PREFIX, before_tile + total);
    before += LOOKERS == 0 ? before_tile : broadcast(before_tile);

#pragma unroll
    for (int j = 0; j < ROWS; j++) {
        const int4 v = rows[j];
        const int last = before + warp_scan(v.x + v.y + v.z + v.w), i = first + j * 128;
        const int results[4] = {last - v.w - v.z - v.y, last - v.w - v.z, last - v.w, last};
        if (is_whole)
            *(int4 *)&out[i] = make_int4(results[0], results[1], results[2], results[3]);
        for (int k = 0; k < 4; k++)
            if (!is_whole && i + k < n)
                out[i + k] = results[k];
        before = __shfl_sync(ALL_LANES, last, 31);
    }
}

__global__ void __launch_bounds__(THREADS)
    scan_kernel(int *out, const int *in, int n, char *states, int *counter, int tiles) {
    const int owners = gridDim.x * THREADS / OWNER;
    int tile = (blockIdx.x * THREADS + threadIdx.x) / OWNER - owners;
    do {
        if (TURNS == 2)
            tile += owners;
        else
            tile = broadcast(threadIdx.x % OWNER == 0 ? atomicAdd(counter, 1) : 0);
        if (tile < tiles)
            scan_tile(out, in, n, states, tile);
    } while (TURNS > 0 && tile < tiles);
}

extern "C" void scan(int *out, const int *in, size_t n) {
    const int tiles = (n - 1) / TILE + 1;
    int blocks = (tiles - 1) / (THREADS / OWNER) + 1, sms, room;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&room, scan_kernel, THREADS, 0);
    if (TURNS > 0)
        blocks = min(blocks, sms * min(room, SM_BLOCKS));
    const size_t bytes = (size_t)tiles * SPACING; // and then the counter
    char *states;
    if (cudaMalloc(&states, bytes + sizeof(int)) != cudaSuccess)
        return;
    cudaMemsetAsync(states, 0, bytes + sizeof(int));
    scan_kernel<<<blocks, THREADS>>>(out, in, n, states, (int *)(states + bytes), tiles);
    cudaFree(states);
}
