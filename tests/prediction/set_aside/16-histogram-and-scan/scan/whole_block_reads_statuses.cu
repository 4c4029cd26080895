// This is a decoupled look-back in which every thread of a block reads the status of one earlier
// tile, with acquire and release order from cuda::atomic_ref. The tile goes through shared memory,
// where a thread scans ITEMS neighbouring elements. An odd ITEMS avoids bank conflicts. If STAY is
// not 0, at most that many blocks are launched, and each block takes tiles until none is left.
// variant: THREADS=128 ITEMS=15 STAY=0
// variant: THREADS=256 ITEMS=31 STAY=0
// variant: THREADS=512 ITEMS=16 STAY=264
#include <cuda/atomic>
#include <stddef.h>

#ifndef THREADS
#define THREADS 256
#endif
#ifndef ITEMS
#define ITEMS 31
#endif
#ifndef STAY
#define STAY 0
#endif
// Fix 1 lets one warp do the look-back, and stores a status and its sum in one word.
#ifndef FIX
#define FIX 0
#endif

constexpr int TILE = THREADS * ITEMS, WARPS = THREADS / 32;
constexpr int EMPTY = 0, TOTAL = 1, PREFIX = 2;
#if FIX == 1
typedef unsigned long long u64;
using Flag = cuda::atomic_ref<u64, cuda::thread_scope_device>;

struct Board {
    int *counter;
    u64 *words; // the status is in the high half, and the sum is in the low half
};
#else
using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

struct Board {
    int *counter, *statuses, *totals, *prefixes;
};
#endif

// Returns the sum of `value` over the threads before this one, and sets `total` to the block's sum.
__device__ int block_scan(int &total, int value) {
    __shared__ int warp_totals[WARPS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int inclusive = value;
    for (int offset = 1; offset < 32; offset *= 2) {
        const int earlier = __shfl_up_sync(0xffffffff, inclusive, offset);
        inclusive += lane >= offset ? earlier : 0;
    }
    if (lane == 31)
        warp_totals[warp] = inclusive;
    __syncthreads(); // every thread reads the totals of all warps
    total = 0;
    for (int w = 0; w < WARPS; w++) {
        total += warp_totals[w];
        inclusive += w < warp ? warp_totals[w] : 0;
    }
    __syncthreads(); // the next call overwrites warp_totals
    return inclusive - value;
}

#if FIX == 1
__device__ void publish(Board board, int tile, int status, int sum) {
    Flag(board.words[tile]).store((u64)status << 32 | (unsigned)sum, cuda::memory_order_relaxed);
}

// Returns the sum of all tiles before `tile`. Only warp 0 calls this.
__device__ int warp_look_back(Board board, int tile) {
    const int lane = threadIdx.x;
    int sum = 0;
    unsigned prefixes = 0;
    for (int other = tile - 1 - lane; prefixes == 0; other -= 32) {
        u64 word = (u64)PREFIX << 32;
        if (other >= 0) {
            do {
                word = Flag(board.words[other]).load(cuda::memory_order_relaxed);
            } while (word >> 32 == EMPTY);
        }
        prefixes = __ballot_sync(0xffffffff, word >> 32 == PREFIX);
        if (prefixes == 0 || lane < __ffs(prefixes))
            sum += (int)word;
    }
    for (int offset = 16; offset > 0; offset /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, offset);
    return sum;
}
#else
// Returns the sum of all tiles before `tile`. `nearest` is in shared memory and starts at THREADS.
__device__ int block_look_back(Board board, int tile, int *nearest) {
    const int t = threadIdx.x;
    int sum = 0;
    for (int other = tile - 1 - t;; other -= THREADS) {
        int status = PREFIX, value = 0;
        if (other >= 0) {
            do {
                status = Flag(board.statuses[other]).load(cuda::memory_order_acquire);
            } while (status == EMPTY);
            value = status == PREFIX ? board.prefixes[other] : board.totals[other];
        }
        if (status == PREFIX)
            atomicMin(nearest, t);
        __syncthreads(); // every thread reads the final minimum
        const int last = *nearest;
        int window;
        block_scan(window, t <= last ? value : 0);
        sum += window;
        if (last < THREADS)
            return sum;
    }
}
#endif

__global__ void scan_tiles(int *out, const int *in, int n, Board board) {
#if FIX == 1
    __shared__ int data[TILE], ticket, before_tile;
#else
    __shared__ int data[TILE], ticket, nearest;
#endif
    const int t = threadIdx.x;
    do {
        if (t == 0) {
            ticket = atomicAdd(board.counter, 1);
#if FIX == 0
            nearest = THREADS;
#endif
        }
        __syncthreads(); // every thread reads the ticket
        const int tile = ticket, first = tile * TILE;
        if (first >= n)
            return;
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const int i = k * THREADS + t;
            data[i] = first + i < n ? in[first + i] : 0;
        }
        __syncthreads(); // a thread adds up elements that other threads loaded

        int own = 0, total;
        for (int k = 0; k < ITEMS; k++)
            own += data[t * ITEMS + k];
        int running = block_scan(total, own);
#if FIX == 1
        if (t < 32) {
            if (t == 0)
                publish(board, tile, TOTAL, total);
            const int earlier = warp_look_back(board, tile);
            if (t == 0) {
                publish(board, tile, PREFIX, earlier + total);
                before_tile = earlier;
            }
        }
        __syncthreads(); // every thread reads the result of the look-back
        const int before = before_tile;
#else
        if (t == 0) {
            board.totals[tile] = total;
            Flag(board.statuses[tile]).store(TOTAL, cuda::memory_order_release);
        }
        const int before = block_look_back(board, tile, &nearest);
        if (t == 0) {
            board.prefixes[tile] = before + total;
            Flag(board.statuses[tile]).store(PREFIX, cuda::memory_order_release);
        }
#endif

        for (int k = 0; k < ITEMS; k++) {
            running += data[t * ITEMS + k];
            data[t * ITEMS + k] = before + running;
        }
        __syncthreads(); // a thread stores results that other threads computed
        for (int i = t; i < TILE && first + i < n; i += THREADS)
            out[first + i] = data[i];
    } while (STAY != 0);
}

extern "C" void scan(int *out, const int *in, size_t n) {
    const int tiles = (n + TILE - 1) / TILE;
#if FIX == 1
    u64 *memory;
    if (cudaMalloc(&memory, (tiles + 1) * sizeof(u64)) != cudaSuccess)
        return;
    cudaMemsetAsync(memory, 0, (tiles + 1) * sizeof(u64));
    const Board board = {(int *)(memory + tiles), memory};
#else
    int *memory;
    if (cudaMalloc(&memory, (3 * tiles + 1) * sizeof(int)) != cudaSuccess)
        return;
    cudaMemsetAsync(memory, 0, (3 * tiles + 1) * sizeof(int));
    const Board board = {memory + 3 * tiles, memory, memory + tiles, memory + 2 * tiles};
#endif
    scan_tiles<<<(STAY != 0 && STAY < tiles) ? STAY : tiles, THREADS>>>(out, in, n, board);
    cudaFree(memory);
}
