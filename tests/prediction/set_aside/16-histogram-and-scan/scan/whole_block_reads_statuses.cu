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

constexpr int TILE = THREADS * ITEMS, WARPS = THREADS / 32;
constexpr int EMPTY = 0, TOTAL = 1, PREFIX = 2;
using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

struct Board {
    int *counter, *statuses, *totals, *prefixes;
};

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

__global__ void scan_tiles(int *out, const int *in, int n, Board board) {
    __shared__ int data[TILE], ticket, nearest;
    const int t = threadIdx.x;
    do {
        if (t == 0) {
            ticket = atomicAdd(board.counter, 1);
            nearest = THREADS;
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
        if (t == 0) {
            board.totals[tile] = total;
            Flag(board.statuses[tile]).store(TOTAL, cuda::memory_order_release);
        }
        const int before = block_look_back(board, tile, &nearest);
        if (t == 0) {
            board.prefixes[tile] = before + total;
            Flag(board.statuses[tile]).store(PREFIX, cuda::memory_order_release);
        }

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
    int *memory;
    if (cudaMalloc(&memory, (3 * tiles + 1) * sizeof(int)) != cudaSuccess)
        return;
    cudaMemsetAsync(memory, 0, (3 * tiles + 1) * sizeof(int));
    const Board board = {memory + 3 * tiles, memory, memory + tiles, memory + 2 * tiles};
    scan_tiles<<<(STAY != 0 && STAY < tiles) ? STAY : tiles, THREADS>>>(out, in, n, board);
    cudaFree(memory);
}
