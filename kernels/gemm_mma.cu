// c = a * transpose(b) on the tensor cores, by mma.sync: a is m x k, b is n x k, c is m x n, and
// all are row-major, in fp16 or bf16. Sums are kept in fp32. Any m >= 1; n and k are multiples
// of 8.
// Needs sm_80.
//
// A block owns an M x N tile of c and walks along k in steps of K, each made of slices 16 deep. A
// warp owns ROWS x COLS of the tile's sums. Copies run some steps ahead of the tensor cores, and
// loads from shared memory one slice ahead. docs/gemm.md explains the design.
#include <math.h>
#include <stddef.h>

#include "kernels/support/async_copy.cuh"
#include "kernels/support/halves.cuh"
#include "kernels/support/tiling.cuh"

constexpr int CHUNK = 8; // elements in 16 bytes

template <int TILE_M, int TILE_N, int TILE_K, int WARP_M, int WARP_N, int STAGE_COUNT,
          int BLOCKS_PER_SM, bool COPIES_THROUGH_L1>
struct tile {
    static constexpr int M = TILE_M, N = TILE_N, K = TILE_K;
    static constexpr int ROWS = WARP_M, COLS = WARP_N;
    static constexpr int THREADS = M / ROWS * (N / COLS) * 32;
    static constexpr int STAGES = STAGE_COUNT, BLOCKS = BLOCKS_PER_SM;
    static constexpr int CHUNKS = K / CHUNK, SLICES = K / 16;
    static constexpr bool THROUGH_L1 = COPIES_THROUGH_L1;
};

// What one step needs, in shared memory.
template <class Tile> struct stage {
    uint4 a[Tile::M][Tile::CHUNKS];
    uint4 b[Tile::N][Tile::CHUNKS];
};

template <class Tile> constexpr int bytes_of = Tile::STAGES * sizeof(stage<Tile>);

// Where in its row a chunk is kept. ldmatrix reads the same chunk of eight rows at once, and this
// puts those eight in different banks.
template <class Tile> __device__ int swizzled(int row, int chunk) {
    return chunk ^ row / (8 / Tile::CHUNKS) % Tile::CHUNKS;
}

// One thread's share of copying HEIGHT rows of a or b. Past the end of k it writes zeros. Past the
// last row it wraps round to the first rows, which only feed sums that are never stored. Repeating
// the last row is slower, because many copies of one address wait for each other.
template <class Tile, int HEIGHT> struct copier {
    static constexpr int AT_ONCE = Tile::THREADS / Tile::CHUNKS;
    const uint4 *rows[HEIGHT / AT_ONCE];
    int row, chunk, row_chunks;

    __device__ copier(const void *matrix, int top, int height, int k) {
        row = threadIdx.x / Tile::CHUNKS;
        chunk = threadIdx.x % Tile::CHUNKS;
        row_chunks = k / CHUNK;
#pragma unroll
        for (int i = 0; i < HEIGHT / AT_ONCE; i++)
            rows[i] = (const uint4 *)matrix +
                      (size_t)((top + row + i * AT_ONCE) % height) * row_chunks + chunk;
    }

    // Starts one of `parts` equal parts of a step's copies. Call it for each, step by step.
    __device__ void start(uint4 (&to)[HEIGHT][Tile::CHUNKS], int step, int part, int parts) {
        const bool is_inside = step * Tile::CHUNKS + chunk < row_chunks;
#pragma unroll
        for (int i = 0; i < HEIGHT / AT_ONCE; i++) {
            if (i * parts / (HEIGHT / AT_ONCE) != part)
                continue;
            start_copy<16, Tile::THROUGH_L1>(&to[row + i * AT_ONCE][swizzled<Tile>(row, chunk)],
                                             rows[i], is_inside);
            rows[i] += Tile::CHUNKS;
        }
    }
};

// Loads four matrices of 8 x 8, dealt out over the lanes as mma wants them. Lanes 8i to 8i + 7 give
// the addresses of the rows of matrix i.
__device__ inline void load_matrices(unsigned (&to)[4], const uint4 *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row))
                 : "memory");
}

// A lane's share of one slice, in squares of 16 x 16. A square of a feeds one mma, and one of b
// two.
template <class Tile> struct operands {
    unsigned a[Tile::ROWS / 16][4];
    unsigned b[Tile::COLS / 16][4];
};

template <class Tile>
__device__ void load(operands<Tile> &to, const stage<Tile> &from, int slice, corner own) {
    const int lane = threadIdx.x % 32;
    const int a_row = own.row + lane % 16;
    const int a_place = swizzled<Tile>(lane % 8, 2 * slice + lane / 16);
    const int b_row = own.col + lane / 16 * 8 + lane % 8;
    const int b_place = swizzled<Tile>(lane % 8, 2 * slice + lane / 8 % 2);
#pragma unroll
    for (int i = 0; i < Tile::ROWS / 16; i++)
        load_matrices(to.a[i], &from.a[a_row + 16 * i][a_place]);
#pragma unroll
    for (int j = 0; j < Tile::COLS / 16; j++)
        load_matrices(to.b[j], &from.b[b_row + 16 * j][b_place]);
}

#define MMA(type)                                                                                  \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                    \
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                 \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                      \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

// sums (16 x 8) += a (16 x 16) * transpose(b (8 x 16)). Lane l has columns l % 4 * 2 and the next:
// first in row l / 4, then in row l / 4 + 8.
template <class T> __device__ void mma(float (&sums)[4], const unsigned *a, const unsigned *b) {
    if constexpr (is_fp16<T>)
        MMA("f16");
    else
        MMA("bf16");
}

template <class Tile> using warp_sums = float[Tile::ROWS / 16][Tile::COLS / 8][4];

// Every other column runs backwards, so each mma shares an operand with the one before it.
template <class T, class Tile>
__device__ void multiply(warp_sums<Tile> &sums, const operands<Tile> &from) {
#pragma unroll
    for (int j = 0; j < Tile::COLS / 8; j++) {
#pragma unroll
        for (int turn = 0; turn < Tile::ROWS / 16; turn++) {
            const int i = j % 2 ? Tile::ROWS / 16 - 1 - turn : turn;
            mma<T>(sums[i][j], from.a[i], &from.b[j / 2][j % 2 * 2]);
        }
    }
}

// A lane holds only 4 bytes of a row in one piece. So the results pass through shared memory,
// padded against bank conflicts, and leave in chunks.
template <class T, class Tile>
__device__ void store(T *c, void *memory, const warp_sums<Tile> &sums, corner at, corner own, int m,
                      int n) {
    const auto staged = (T(*)[Tile::N + CHUNK]) memory;
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < Tile::ROWS / 16; i++) {
#pragma unroll
        for (int j = 0; j < Tile::COLS / 8; j++) {
            const int row = own.row + 16 * i + lane / 4;
            const int col = own.col + 8 * j + lane % 4 * 2;
            *(unsigned *)&staged[row][col] = rounded_pair<T>(sums[i][j][0], sums[i][j][1]);
            *(unsigned *)&staged[row + 8][col] = rounded_pair<T>(sums[i][j][2], sums[i][j][3]);
        }
    }
    __syncwarp(); // below, a lane reads what other lanes of its warp wrote

    constexpr int ACROSS = Tile::COLS / CHUNK;
#pragma unroll
    for (int i = 0; i < Tile::ROWS * ACROSS; i += 32) {
        const int row = own.row + (i + lane) / ACROSS;
        const int col = own.col + (i + lane) % ACROSS * CHUNK;
        if (at.row + row < m && at.col + col < n)
            *(uint4 *)&c[(size_t)(at.row + row) * n + at.col + col] = *(uint4 *)&staged[row][col];
    }
}

template <class T, class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS)
    gemm_mma_kernel(T *c, const T *a, const T *b, int m, int n, int k) {
    extern __shared__ uint4 memory[];
    stage<Tile> *stages = (stage<Tile> *)memory;
    const corner at = corner_of(blockIdx.x, m, n, Tile::M, Tile::N);
    const int warp = threadIdx.x / 32;
    const corner own = {warp / (Tile::N / Tile::COLS) * Tile::ROWS,
                        warp % (Tile::N / Tile::COLS) * Tile::COLS};
    copier<Tile, Tile::M> a_copies(a, at.row, m, k);
    copier<Tile, Tile::N> b_copies(b, at.col, n, k);
    const auto start = [&](stage<Tile> &to, int step, int part, int parts) {
        a_copies.start(to.a, step, part, parts);
        b_copies.start(to.b, step, part, parts);
    };

#pragma unroll
    for (int step = 0; step < Tile::STAGES - 1; step++) {
        start(stages[step], step, 0, 1);
        commit_copies();
    }
    await_copies<Tile::STAGES - 2>();
    __syncthreads(); // below, a warp reads what other warps copied

    warp_sums<Tile> sums = {};
    operands<Tile> held[2];
    load(held[0], stages[0], 0, own);
    int now = 0, spare = Tile::STAGES - 1;
    for (int step = 0; step < pieces_of(k, Tile::K); step++) {
#pragma unroll
        for (int slice = 0; slice < Tile::SLICES; slice++) {
            if (slice == Tile::SLICES - 1) {
                commit_copies();
                await_copies<Tile::STAGES - 2>();
                __syncthreads(); // the next stage is complete, and nobody reads this one any more
                spare = now;
                now = now == Tile::STAGES - 1 ? 0 : now + 1;
            }
            load(held[(slice + 1) % 2], stages[now], (slice + 1) % Tile::SLICES, own);
            if (slice < Tile::SLICES - 1)
                start(stages[spare], step + Tile::STAGES - 1, slice, Tile::SLICES - 1);
            multiply<T>(sums, held[slice % 2]);
        }
    }

    await_copies<0>();
    __syncthreads(); // the results go where other warps were still copying and reading
    store<T, Tile>(c, memory, sums, at, own, m, n);
}

template <class Tile, class T>
static void launch(T *c, const T *a, const T *b, int m, int n, int k) {
    const auto kernel = gemm_mma_kernel<T, Tile>;
    constexpr int BYTES = bytes_of<Tile>;
    static_assert(Tile::M * (Tile::N + CHUNK) * sizeof(T) <= BYTES, "the results reuse the stages");
    if (allow_shared(kernel, BYTES))
        kernel<<<tile_count<Tile>(m, n), Tile::THREADS, BYTES>>>(c, a, b, m, n, k);
}

// Returns the plan for a tile on which an element takes this much longer than on the largest: when
// each row starts on a sector of 32 bytes, and when not. Only then does it pay to copy through L1.
template <class T, template <bool> class Tile>
static plan<T> plan_for(int m, int n, int k, double aligned, double unaligned) {
    const double share =
        has_shared(bytes_of<Tile<false>>) ? busiest_share<Tile<false>>(m, n) : INFINITY;
    if (k % 16 == 0)
        return {launch<Tile<false>>, share * aligned};
    return {launch<Tile<true>>, share * unaligned};
}

// 64 x 64 sums take half of a warp's registers, and eight such warps fill an SM. The small tile
// gives a c of 1024 x 1024 a block for nearly each of an H100's SMs. The smaller two also serve the
// cards that lack the 144 KB of shared memory that the large one takes.
template <bool THROUGH_L1> using large = tile<256, 128, 64, 64, 64, 3, 1, THROUGH_L1>;
template <bool THROUGH_L1> using medium = tile<128, 128, 64, 64, 64, 3, 2, THROUGH_L1>;
template <bool THROUGH_L1> using small = tile<128, 64, 64, 64, 32, 4, 2, THROUGH_L1>;

// The factors are from timings on an H100, at other shapes than those of the sweep.
template <class T> static void gemm(T *c, const T *a, const T *b, int m, int n, int k) {
    require_whole_chunks(c, a, b, n, k);
    const plan<T> best = cheapest<T>({
        plan_for<T, large>(m, n, k, 1, 1),
        plan_for<T, medium>(m, n, k, 1.05, 1.1),
        plan_for<T, small>(m, n, k, 1.4, 1.7),
    });
    best.launch(c, a, b, m, n, k);
}

extern "C" void gemm_mma_fp16(half *c, const half *a, const half *b, int m, int n, int k) {
    gemm(c, a, b, m, n, k);
}

extern "C" void gemm_mma_bf16(nv_bfloat16 *c, const nv_bfloat16 *a, const nv_bfloat16 *b, int m,
                              int n, int k) {
    gemm(c, a, b, m, n, k);
}
