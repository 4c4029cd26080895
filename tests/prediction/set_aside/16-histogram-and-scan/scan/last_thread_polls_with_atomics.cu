// This is a decoupled look-back in which the last thread of a block visits the earlier tiles one
// at a time. It reads and writes each status with atomics. A thread owns PER_THREAD neighbouring
// elements, and the block scans the threads' sums in shared memory, with a barrier for each step.
// variant: BLOCK=256 PER_THREAD=1
// variant: BLOCK=1024 PER_THREAD=4
// variant: BLOCK=128 PER_THREAD=24
#include <stddef.h>

#ifndef BLOCK
#define BLOCK 1024
#endif
#ifndef PER_THREAD
#define PER_THREAD 4
#endif
// Fix 1 lets the last warp read 32 tiles at a time, and stores a status and its sum in one word.
#ifndef FIX
#define FIX 0
#endif

enum { EMPTY, HAS_TOTAL, HAS_PREFIX };

#if FIX == 1
// The status is in the high half, and the sum is in the low half.
typedef unsigned long long TileInfo;

__device__ TileInfo pack(int status, int sum) {
    return (TileInfo)status << 32 | (unsigned)sum;
}

// Publishes the tile's total and then its prefix. Returns the sum of all earlier tiles.
// A whole warp calls this.
__device__ int walk_back(TileInfo *info, int tile, int total) {
    const int lane = threadIdx.x % 32;
    if (lane == 31)
        atomicExch(&info[tile], pack(HAS_TOTAL, total));

    int sum = 0;
    unsigned prefixes = 0;
    for (int other = tile - 1 - lane; prefixes == 0; other -= 32) {
        TileInfo word = pack(HAS_PREFIX, 0);
        if (other >= 0) {
            do {
                word = atomicAdd(&info[other], 0ull);
            } while (word >> 32 == EMPTY);
        }
        prefixes = __ballot_sync(0xffffffff, word >> 32 == HAS_PREFIX);
        if (prefixes == 0 || lane < __ffs(prefixes))
            sum += (int)word;
    }
    for (int offset = 16; offset > 0; offset /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, offset);

    if (lane == 31)
        atomicExch(&info[tile], pack(HAS_PREFIX, sum + total));
    return sum;
}
#else
struct TileInfo {
    int status, total, prefix;
};

// Publishes the tile's total and then its prefix. Returns the sum of all earlier tiles.
__device__ int walk_back(TileInfo *info, int tile, int total) {
    info[tile].total = total;
    __threadfence();
    atomicExch(&info[tile].status, HAS_TOTAL);

    int sum = 0;
    for (int other = tile - 1; other >= 0; other--) {
        int status;
        do {
            status = atomicAdd(&info[other].status, 0);
        } while (status == EMPTY);
        __threadfence();
        if (status == HAS_PREFIX) {
            sum += info[other].prefix;
            break;
        }
        sum += info[other].total;
    }

    info[tile].prefix = sum + total;
    __threadfence();
    atomicExch(&info[tile].status, HAS_PREFIX);
    return sum;
}
#endif

__global__ void scan_kernel(int *out, const int *in, size_t n, TileInfo *info, int *next_tile) {
    __shared__ int sums[2][BLOCK];
    __shared__ int tile, before_tile;
    const int t = threadIdx.x;
    if (t == 0)
        tile = atomicAdd(next_tile, 1);
    __syncthreads(); // every thread reads the tile's number

    const size_t first = ((size_t)tile * BLOCK + t) * PER_THREAD;
    int mine[PER_THREAD], sum = 0;
    for (int k = 0; k < PER_THREAD; k++) {
        if (first + k < n)
            sum += in[first + k];
        mine[k] = sum;
    }
    sums[0][t] = sum;
    __syncthreads(); // the first step reads a neighbour's sum

    int side = 0;
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        int value = sums[side][t];
        if (t >= distance)
            value += sums[side][t - distance];
        side = 1 - side;
        sums[side][t] = value;
        __syncthreads(); // the next step reads what this step wrote
    }

#if FIX == 1
    if (t >= BLOCK - 32) {
        const int earlier = walk_back(info, tile, sums[side][BLOCK - 1]);
        if (t == BLOCK - 1)
            before_tile = earlier;
    }
#else
    if (t == BLOCK - 1)
        before_tile = walk_back(info, tile, sums[side][t]);
#endif
    __syncthreads(); // every thread reads the result of the look-back

    const int before = before_tile + sums[side][t] - sum;
    for (int k = 0; k < PER_THREAD; k++)
        if (first + k < n)
            out[first + k] = before + mine[k];
}

extern "C" void scan(int *out, const int *in, size_t n) {
    const int tiles = (n - 1) / (BLOCK * PER_THREAD) + 1;
    TileInfo *info;
    int *next_tile;
    if (cudaMalloc(&info, tiles * sizeof(TileInfo)) != cudaSuccess)
        return;
    if (cudaMalloc(&next_tile, sizeof(int)) == cudaSuccess) {
        cudaMemsetAsync(info, 0, tiles * sizeof(TileInfo));
        cudaMemsetAsync(next_tile, 0, sizeof(int));
        scan_kernel<<<tiles, BLOCK>>>(out, in, n, info, next_tile);
        cudaFree(next_tile);
    }
    cudaFree(info);
}
