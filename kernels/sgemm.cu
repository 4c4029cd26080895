// c = a * b in fp32: a is m x k, b is k x n, c is m x n, and all are row-major. Any m, n, k >= 1.
//
// A block owns an M x N tile of c and walks along k in steps of K. A thread owns ROWS x COLS of the
// tile's sums, in registers. Any instruction that is not an FMA takes an FMA's turn to issue, so
// the aim throughout is to need few others. docs/gemm.md explains the design.
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/support/async_copy.cuh"
#include "kernels/support/tiling.cuh"

constexpr int STAGES = 3;               // one is multiplied while two are on their way
constexpr int GAP = 4;                  // depths from one part of a step's copies to the next
constexpr int LANES_M = 4, LANES_N = 8; // how a warp's lanes lie over its part of the tile

template <int TILE_M, int TILE_N, int TILE_K, int THREAD_M, int THREAD_N, int BLOCKS_PER_SM>
struct tile {
    static constexpr int M = TILE_M, N = TILE_N, K = TILE_K;
    static constexpr int ROWS = THREAD_M, COLS = THREAD_N;
    static constexpr int THREADS = M / ROWS * (N / COLS);
    static constexpr int BLOCKS = BLOCKS_PER_SM;
    // Only the small tiles split k, since the large ones have no registers to spare.
    static constexpr int MOST_SLICES = BLOCKS > 1 ? 8 : 1;
};

// What one step needs, in shared memory. Here a is transposed, so that a thread reads four of its
// rows at once. The padding spreads the 4 rows x 8 depths that a warp copies over all 32 banks.
template <class Tile> struct stage {
    float a[Tile::K][Tile::M + 4];
    float b[Tile::K][Tile::N];
};

template <class Tile> constexpr int bytes_of = STAGES * sizeof(stage<Tile>);

// The same as start + floats. Written in C++, the compiler keeps a moving pointer for each row.
__device__ inline const float *moved(const float *start, int floats) {
    const float *sum;
    asm("mad.wide.s32 %0, %1, 4, %2;" : "=l"(sum) : "r"(floats), "l"(start));
    return sum;
}

// One thread's share of the copying: single floats of a, and runs of WIDTH floats of b. Past an
// edge it wraps round to the first rows or columns, which only feed sums that are never stored.
// Repeating the last one is slower, because many copies of one address wait for each other.
template <class Tile, int WIDTH> struct copier {
    static constexpr int A_ROWS = Tile::THREADS / 8; // that the block copies at once
    static constexpr int B_ROWS = Tile::THREADS * WIDTH / Tile::N;
    const unsigned a_row = threadIdx.x / 8, a_depth = threadIdx.x % 8;
    const unsigned b_depth = threadIdx.x / (Tile::N / WIDTH);
    const unsigned b_col = threadIdx.x % (Tile::N / WIDTH) * WIDTH;
    const float *a[Tile::M / A_ROWS], *b;
    int n;
    int copied = 0; // depths so far: b moves on by itself, and the rows of a stay at their start

    __device__ copier(const float *all_a, const float *all_b, corner at, int m, int n, int k,
                      ptrdiff_t first_depth)
        : n(n) {
#pragma unroll
        for (int i = 0; i < Tile::M / A_ROWS; i++) {
            const ptrdiff_t row = (at.row + a_row + i * A_ROWS) % m;
            a[i] = all_a + row * k + first_depth + a_depth;
        }
        b = all_b + (first_depth + b_depth) * n + (at.col + b_col) % n;
    }

    // Starts one of `parts` equal parts of the next step's copies. They write zeros to the first
    // `skipped` depths, or to all if there is no such step.
    __device__ void start(stage<Tile> &to, int part, int parts, bool exists, unsigned skipped) {
#pragma unroll
        for (int i = 0; i < Tile::M / A_ROWS; i++) {
            if (i * parts / (Tile::M / A_ROWS) != part)
                continue;
#pragma unroll
            for (int j = 0; j < Tile::K; j += 8)
                start_copy<4>(&to.a[a_depth + j][a_row + i * A_ROWS], moved(a[i], copied) + j,
                              exists && a_depth + j >= skipped);
        }
#pragma unroll
        for (int j = 0; j < Tile::K; j += B_ROWS) {
            if (j * parts / Tile::K != part)
                continue;
            start_copy<4 * WIDTH>(&to.b[b_depth + j][b_col], b, exists && b_depth + j >= skipped);
            b += (ptrdiff_t)B_ROWS * n;
        }
        if (part == parts - 1)
            copied += Tile::K;
    }
};

// A thread's sums are squares of 4 x 4, with those of the warp's other lanes in between, so a warp
// reads neighbouring float4s. This is where its first square lies in the tile. Each four lanes in a
// row form a 2 x 2 group, which asks for only two different float4s of a and two of b.
template <class Tile> __device__ corner corner_of_thread() {
    constexpr int WARPS_N = Tile::N / (LANES_N * Tile::COLS);
    const int warp = threadIdx.x / 32;
    const int lane = threadIdx.x % 32;
    const int down = lane / (2 * LANES_N) * 2 + lane / 2 % 2;
    const int across = lane % (2 * LANES_N) / 4 * 2 + lane % 2;
    return {warp / WARPS_N * LANES_M * Tile::ROWS + down * 4,
            warp % WARPS_N * LANES_N * Tile::COLS + across * 4};
}

// What a thread needs for one depth, in registers.
template <class Tile> struct operands {
    alignas(16) float a[Tile::ROWS];
    alignas(16) float b[Tile::COLS];
};

template <class Tile>
__device__ void load(operands<Tile> &to, const stage<Tile> &from, int depth, corner own) {
#pragma unroll
    for (int i = 0; i < Tile::ROWS; i += 4)
        *(float4 *)&to.a[i] = *(const float4 *)&from.a[depth][own.row + i * LANES_M];
#pragma unroll
    for (int j = 0; j < Tile::COLS; j += 4)
        *(float4 *)&to.b[j] = *(const float4 *)&from.b[depth][own.col + j * LANES_N];
}

// Every other row runs backwards, so each FMA shares an operand with the one before it. The SM
// keeps that operand at hand, and the register file has to deliver only two.
template <class Tile>
__device__ void multiply(float (&sums)[Tile::ROWS][Tile::COLS], const operands<Tile> &from) {
#pragma unroll
    for (int i = 0; i < Tile::ROWS; i++) {
#pragma unroll
        for (int turn = 0; turn < Tile::COLS; turn++) {
            const int j = i % 2 ? Tile::COLS - 1 - turn : turn;
            sums[i][j] = fmaf(from.a[i], from.b[j], sums[i][j]);
        }
    }
}

// A float4 is stored from four neighbouring registers. If those were the sums themselves, each sum
// would share a register bank with its b. Adding zero makes copies, and lets the compiler put the
// sums where it likes.
template <class Tile, int WIDTH>
__device__ void store(float *c, const float (&sums)[Tile::ROWS][Tile::COLS], corner at, int m,
                      int n) {
#pragma unroll
    for (int i = 0; i < Tile::ROWS; i++) {
        const int row = at.row + i / 4 * 4 * LANES_M + i % 4;
#pragma unroll
        for (int j = 0; j < Tile::COLS; j += WIDTH) {
            const int col = at.col + j / 4 * 4 * LANES_N + j % 4;
            if (row >= m || col >= n)
                continue;
            const float *sum = &sums[i][j];
            float *to = &c[(size_t)row * n + col];
            if constexpr (WIDTH == 4)
                *(float4 *)to = {sum[0] + 0.0f, sum[1] + 0.0f, sum[2] + 0.0f, sum[3] + 0.0f};
            else
                *to = sum[0];
        }
    }
}

template <class Tile, int WIDTH>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k, int slice_steps) {
    extern __shared__ float4 memory[];
    stage<Tile> *stages = (stage<Tile> *)memory;
    const corner at = corner_of(blockIdx.x, m, n, Tile::M, Tile::N);
    const corner own = corner_of_thread<Tile>();

    // If K does not divide k, the short step comes first, so the main loop has no edge to look for.
    // Each slice of the grid has its own run of the steps, and its own m x n sums.
    const int slice = Tile::MOST_SLICES > 1 ? blockIdx.y : 0, first_step = slice * slice_steps;
    const int steps = Tile::MOST_SLICES > 1 ? min(slice_steps, pieces_of(k, Tile::K) - first_step)
                                            : pieces_of(k, Tile::K);
    const int missing = Tile::K - 1 - (k - 1) % Tile::K, skipped = slice == 0 ? missing : 0;
    copier<Tile, WIDTH> copies(a, b, at, m, n, k, first_step * Tile::K - missing);
#pragma unroll
    for (int step = 0; step < STAGES - 1; step++) {
        copies.start(stages[step], 0, 1, step < steps, step == 0 ? skipped : 0);
        commit_copies();
    }
    await_copies<STAGES - 2>();
    __syncthreads(); // below, a thread reads what other threads copied

    float sums[Tile::ROWS][Tile::COLS] = {};
    operands<Tile> held[2]; // one is multiplied while the other is loaded
    load(held[0], stages[0], 0, own);
    // Counting the stages in bytes saves a multiplication for each address.
    constexpr int SIZE = sizeof(stage<Tile>), LAST = (STAGES - 1) * SIZE;
    const auto stage_at = [](int offset) -> auto & {
        return *(stage<Tile> *)((char *)memory + offset);
    };
    int now = 0, spare = LAST;
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (int depth = 0; depth < Tile::K; depth++) {
            if (depth == Tile::K - 1) {
                commit_copies();
                await_copies<STAGES - 2>();
                __syncthreads(); // the next stage is complete, and nobody reads this one any more
                spare = now;
                now = now == LAST ? 0 : now + SIZE;
            }
            load(held[(depth + 1) % 2], stage_at(now), (depth + 1) % Tile::K, own);
            if (depth % GAP == 0)
                copies.start(stage_at(spare), depth / GAP, Tile::K / GAP, step + STAGES - 1 < steps,
                             0);
            multiply(sums, held[depth % 2]);
        }
    }
    await_copies<0>();
    store<Tile, WIDTH>(c + (size_t)slice * m * n, sums, {at.row + own.row, at.col + own.col}, m, n);
}

// Adds up the slices' sums, always in the same order. A thread owns one element of c.
__global__ void add_slices(float *c, const float *sums, size_t count, int slices) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float total = 0;
#pragma unroll 4
    for (int slice = 0; slice < slices; slice++)
        total += sums[slice * count + i];
    c[i] = total;
}

// Returns how long the busiest SM takes with k cut into slices (split-k), which lets a c with few
// tiles fill the SMs. The unit is one FMA's share of an SM's time, and an element on this tile
// takes `factor` of them. Starting and ending a tile costs about 32 depths. Adding up the slices
// costs a launch, and a write and a read of each partial sum.
template <class Tile> static double cost_of(int m, int n, int k, int slices, double factor) {
    const double tiles = pieces_of(tile_count<Tile>(m, n) * slices, sm_count());
    const double adding = slices > 1 ? 3e5 + 0.4 * m * n * slices : 0;
    return tiles * Tile::M * Tile::N * factor * ((double)k / slices + 32) + adding;
}

template <class Tile> static int best_slices(int m, int n, int k) {
    int best = 1;
    for (int slices = 2; slices <= Tile::MOST_SLICES; slices++)
        if (cost_of<Tile>(m, n, k, slices, 1) < cost_of<Tile>(m, n, k, best, 1))
            best = slices;
    return best;
}

template <class Tile>
static void launch(float *c, const float *a, const float *b, int m, int n, int k) {
    const int steps = pieces_of(k, Tile::K),
              slice_steps = pieces_of(steps, best_slices<Tile>(m, n, k));
    const dim3 grid(tile_count<Tile>(m, n), pieces_of(steps, slice_steps));
    const size_t count = (size_t)m * n;
    float *sums = c;
    if (grid.y > 1 && cudaMallocAsync(&sums, grid.y * count * sizeof(float), 0) != cudaSuccess)
        return;
    const bool is_aligned = n % 4 == 0 && ((uintptr_t)b | (uintptr_t)c) % 16 == 0;
    const auto kernel = is_aligned ? sgemm_kernel<Tile, 4> : sgemm_kernel<Tile, 1>;
    constexpr int BYTES = bytes_of<Tile>;
    if (allow_shared(kernel, BYTES))
        kernel<<<grid, Tile::THREADS, BYTES>>>(sums, a, b, m, n, k, slice_steps);
    if (grid.y > 1) {
        add_slices<<<(count + 511) / 512, 512>>>(c, sums, count, grid.y);
        cudaFreeAsync(sums, 0);
    }
}

// 16 x 8 sums take half of a thread's registers, and 256 such threads fill an SM. The tall tile
// copies half as much of b, which pays when b moves one float at a time. The small tile gives a c
// of 1024 x 1024 a block for nearly each of an H100's SMs, and the tiny one serves a smaller c.
// These two also serve sm_75, which lacks the 73 KB of shared memory that the others take.
using large = tile<128, 256, 16, 16, 8, 1>;
using tall = tile<256, 128, 16, 16, 8, 1>;
using small = tile<64, 128, 16, 8, 8, 4>;
using tiny = tile<64, 64, 16, 8, 4, 6>;

// Returns the plan for a tile on which an element takes this much longer than on the large tile,
// with whole float4s of b and without.
template <class Tile>
static plan<float> plan_for(int m, int n, int k, double aligned, double unaligned) {
    const double factor = n % 4 == 0 ? aligned : unaligned;
    const double cost = cost_of<Tile>(m, n, k, best_slices<Tile>(m, n, k), factor);
    return {launch<Tile>, has_shared(bytes_of<Tile>) ? cost : INFINITY};
}

// K, GAP and the factors are from timings on Hopper, at other shapes than those of the sweep.
extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const plan<float> best = cheapest<float>({
        plan_for<large>(m, n, k, 1, 1.16),
        plan_for<tall>(m, n, k, 1.04, 1.08),
        plan_for<small>(m, n, k, 1.05, 1.12),
        plan_for<tiny>(m, n, k, 1.18, 1.2),
    });
    best.launch(c, a, b, m, n, k);
}
