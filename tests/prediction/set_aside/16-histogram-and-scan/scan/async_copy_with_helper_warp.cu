// Each of WORKERS warps copies ROWS rows of 128 elements to shared memory with asynchronous copies.
// One extra warp does the look-back while the workers load. The status and the sum share one word,
// the words are SPACING apart, and the extra warp sleeps for SLEEP_NS after it sees an empty tile.
// variant: WORKERS=8 ROWS=11 SPACING=4 SLEEP_NS=0
// variant: WORKERS=4 ROWS=16 SPACING=1 SLEEP_NS=100
// variant: WORKERS=4 ROWS=4 SPACING=16 SLEEP_NS=500
#include <cuda_pipeline.h>
#include <stddef.h>

#ifndef WORKERS
#define WORKERS 8
#endif
#ifndef ROWS
#define ROWS 11
#endif
#ifndef SPACING
#define SPACING 4
#endif
#ifndef SLEEP_NS
#define SLEEP_NS 0
#endif

using Word = unsigned long long;
constexpr unsigned ALL = 0xffffffff;
constexpr int TILE = WORKERS * ROWS * 128;

// Returns the sum of all earlier tiles. The low bits of a word are 1 for a total, 2 for a prefix.
__device__ int earlier_tiles(volatile Word *words, int tile, int lane) {
    int sum = 0, other = tile - 1 - lane;
    while (true) {
        const Word word = other >= 0 ? words[other * SPACING] : 2;
        const unsigned prefixes = __ballot_sync(ALL, word & 2);
        const bool needed = prefixes == 0 || lane < __ffs(prefixes);
        if (__any_sync(ALL, needed && word == 0)) {
            if (SLEEP_NS > 0)
                __nanosleep(SLEEP_NS);
            continue;
        }
        sum += __reduce_add_sync(ALL, needed ? (int)(word >> 32) : 0);
        if (prefixes != 0)
            return sum;
        other -= 32;
    }
}

__global__ void scan_async(int *out, const int *in, int n, volatile Word *words, int *counter) {
    __shared__ int4 rows[WORKERS][ROWS][32];
    __shared__ int ticket, warp_totals[WORKERS], total, arrived, before_tile;
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    if (threadIdx.x == 0) {
        ticket = atomicAdd(counter, 1);
        total = 0;
        arrived = 0;
    }
    __syncthreads(); // every warp uses the three values that thread 0 wrote
    const int tile = ticket, first = tile * TILE + warp * ROWS * 128 + lane * 4;

    if (warp == WORKERS) {
        const int sum = earlier_tiles(words, tile, lane);
        if (lane == 0)
            before_tile = sum;
    } else {
        for (int r = 0; r < ROWS; r++) {
            const int i = first + r * 128;
            if (i + 4 <= n)
                __pipeline_memcpy_async(&rows[warp][r][lane], in + i, sizeof(int4));
            else
                rows[warp][r][lane] = make_int4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0,
                                                i + 2 < n ? in[i + 2] : 0, 0);
        }
        __pipeline_commit();
        __pipeline_wait_prior(0);
        int sum = 0;
        for (int r = 0; r < ROWS; r++) {
            const int4 v = rows[warp][r][lane];
            sum += v.x + v.y + v.z + v.w;
        }
        sum = __reduce_add_sync(ALL, sum);
        if (lane == 0) {
            warp_totals[warp] = sum;
            atomicAdd(&total, sum);
            __threadfence_block();
            if (atomicAdd(&arrived, 1) == WORKERS - 1) { // the last worker publishes the total
                __threadfence_block();
                words[tile * SPACING] = (Word)(unsigned)atomicAdd(&total, 0) << 32 | 1;
            }
        }
    }
    __syncthreads(); // below, each warp reads the totals and the result of the look-back

    if (warp == WORKERS) {
        if (lane == 0)
            words[tile * SPACING] = (Word)(unsigned)(before_tile + total) << 32 | 2;
        return;
    }
    int running = before_tile + __reduce_add_sync(ALL, lane < warp ? warp_totals[lane] : 0);
    for (int r = 0; r < ROWS; r++) {
        const int4 v = rows[warp][r][lane];
        int sum = v.x + v.y + v.z + v.w;
        for (int offset = 1; offset < 32; offset *= 2) {
            const int earlier = __shfl_up_sync(ALL, sum, offset);
            sum += lane >= offset ? earlier : 0;
        }
        const int w = running + sum, z = w - v.w, y = z - v.z, x = y - v.y, i = first + r * 128;
        if (i + 4 <= n)
            __stcs((int4 *)(out + i), make_int4(x, y, z, w));
        else
            for (int k = 0; i + k < n; k++)
                out[i + k] = k == 0 ? x : k == 1 ? y : z;
        running += __shfl_sync(ALL, sum, 31);
    }
}

extern "C" void scan(int *out, const int *in, size_t n) {
    const int tiles = (n + TILE - 1) / TILE, count = tiles * SPACING;
    Word *words;
    if (cudaMalloc(&words, (count + 1) * sizeof(Word)) != cudaSuccess)
        return;
    cudaMemsetAsync(words, 0, (count + 1) * sizeof(Word));
    scan_async<<<tiles, 32 * (WORKERS + 1)>>>(out, in, n, words, (int *)(words + count));
    cudaFree(words);
}
