// How the matrix products cut c into tiles: which size, and in which order.
#pragma once

#include <initializer_list>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

__host__ __device__ inline int pieces_of(int length, int piece) {
    return (length - 1) / piece + 1;
}

// The 132 tiles of 128 x 256 that an H100 works on at once cover a square of about this side.
constexpr int BAND_ROWS = 2048;

// The first row and column of a tile of c.
struct corner {
    int row, col;
};

// Where the tile with this number lies. Tiles that run together should form a square, not a row,
// because a square needs the fewest rows of a and columns of b, and those then stay in L2. So the
// numbers run down each column of a band that is BAND_ROWS high, and then through the next band.
__device__ inline corner corner_of(int number, int m, int n, int tile_m, int tile_n,
                                   int band_rows = BAND_ROWS) {
    const int band = band_rows / tile_m;
    const int band_tiles = band * pieces_of(n, tile_n);
    const int top = number / band_tiles * band;
    const int height = min(band, pieces_of(m, tile_m) - top);
    const int within = number % band_tiles;
    return {(top + within % height) * tile_m, within / height * tile_n};
}

// If the runtime cannot say, the launch that follows fails too, and the caller finds its error.
inline int device_limit(cudaDeviceAttr attribute) {
    int device, limit;
    if (cudaGetDevice(&device) != cudaSuccess ||
        cudaDeviceGetAttribute(&limit, attribute, device) != cudaSuccess)
        return 1;
    return limit;
}

inline int sm_count() {
    return device_limit(cudaDevAttrMultiProcessorCount);
}

inline bool has_shared(int bytes) {
    return bytes <= device_limit(cudaDevAttrMaxSharedMemoryPerBlockOptin);
}

// A kernel has to ask for more than 48 KB of shared memory. The caller finds a refusal with
// cudaGetLastError, as it would a failed launch.
template <class Kernel> bool allow_shared(Kernel kernel, int bytes) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) ==
           cudaSuccess;
}

// The tensor cores' products move whole chunks of 16 bytes, so each row has to start on one.
template <class T> void require_whole_chunks(const void *c, const T *a, const T *b, int n, int k) {
    constexpr int CHUNK = 16 / sizeof(T);
    if (n % 8 == 0 && k % CHUNK == 0 && ((uintptr_t)c | (uintptr_t)a | (uintptr_t)b) % 16 == 0)
        return;
    fprintf(
        stderr,
        "gemm: n (%d) must be a multiple of 8, k (%d) of %d, and the addresses of c (%p), a (%p) "
        "and b (%p) of 16\n",
        n, k, CHUNK, c, (const void *)a, (const void *)b);
    exit(EXIT_FAILURE);
}

template <class Tile> int tile_count(int m, int n) {
    return pieces_of(m, Tile::M) * pieces_of(n, Tile::N);
}

// How many elements of c the busiest SM computes, those past the edges included. A large tile is
// faster for each element, but a small one can spread the work more evenly.
template <class Tile> double busiest_share(int m, int n) {
    return (double)pieces_of(tile_count<Tile>(m, n), sm_count()) * Tile::M * Tile::N;
}

// One way to compute a product. Its cost is the busiest SM's share, times how much longer an
// element takes than with the fastest tile.
template <class T> struct plan {
    void (*launch)(T *c, const T *a, const T *b, int m, int n, int k);
    double cost;
};

template <class T> plan<T> cheapest(std::initializer_list<plan<T>> plans) {
    plan<T> best = *plans.begin();
    for (const plan<T> &other : plans)
        if (other.cost < best.cost)
            best = other;
    return best;
}
