// c = a * transpose(b) on Hopper, by TMA and wgmma: a is m x k, b is n x k, c is m x n, and all are
// row-major. All three are in fp16 or in bf16, or a and b are in fp8 (e4m3) and c is in bf16. Sums
// are kept in fp32, of which fp8 products use about 14 bits. Any m >= 1; n is a multiple of 8, and
// a row of a or b is a multiple of 16 bytes.
//
// Needs sm_90a.
//
// A block stays on its SM and owns one tile of c after another. Two threads, the producers of a and
// of b, have the copy engine fill a ring of stages. Two further warpgroups are consumers, and each
// owns 64 rows of the tile. The blocks of a cluster either share the loads for neighbouring tiles,
// or split one tile's k. blockIdx.x numbers the cluster, and y and z give the block's place in it.
// docs/gemm.md explains the design.
#include <array>
#include <cuda_fp8.h>

#include "kernels/support/split_k.cuh"
#include "kernels/support/tma.cuh"
#include "kernels/support/wgmma.cuh"
#include "kernels/support/wgmma_plan.cuh"

constexpr int CONSUMER_WARPS = TILE_M / 16;
constexpr int THREADS = (4 + CONSUMER_WARPS) * 32;
constexpr int OUT_COLS = BOX_COLS<half>; // of a box of results
constexpr int CHUNKS = 8;                // of 16 bytes, in a row of a box
constexpr int SHORT_CHUNKS = 2;          // the depth of one wgmma

// A step along k is one box. A last box that needs only one wgmma is a short step. Any other counts
// as whole, since TMA fills it with zeros.
struct step_range {
    int first, whole;
    bool has_short;
};

// Describes a or b. TMA is slow to fill rows with zeros, so the last box has a map of its own,
// which ends with the matrix. The stage's other rows then only feed sums that are never stored.
struct operand {
    CUtensorMap whole, last;
};

struct problem {
    int m, n;
    int rows, cols, band; // of c, counted in the parts that one cluster owns
    cluster_shape cluster;
    int chunks; // in a row of a or b
    CUtensorMap c;
    operand a, b;
};

// Returns this block's share of the steps. The hint to the compiler moves the code for slices out
// of the usual path, because a short product waits for each line of its instructions.
__device__ inline step_range steps_of(const problem &p) {
    unsigned first = 0, end = pieces_of(p.chunks, CHUNKS);
    if (__builtin_expect(p.cluster.slices > 1, false)) {
        first = end * blockIdx.y / p.cluster.slices;
        end = end * (blockIdx.y + 1) / p.cluster.slices;
    }
    const bool has_short = p.chunks <= (end - 1) * CHUNKS + SHORT_CHUNKS;
    return {(int)first, (int)(end - first - has_short), has_short};
}

template <int N> struct stage {
    box_row a[TILE_M];
    box_row b[N];
};

// The shared memory of a block whose tiles are N wide. It has as many stages as fit in 227 KB.
template <int N> struct workspace {
    static constexpr int BOXES = (N + OUT_COLS - 1) / OUT_COLS; // in which a warp's results leave
    static constexpr int OUTGOING = BOXES % 2 ? BOXES : 2; // of those, in shared memory at once
    static constexpr int STAGES = N <= 64 ? 8 : N <= 128 ? 6 : 4;

    stage<N> stages[STAGES];
    box_row outgoing[CONSUMER_WARPS][OUTGOING][16];
    uint64_t full[STAGES];  // a phase ends when all of the stage's bytes are there
    uint64_t empty[STAGES]; // and here, when the consumers of all that share it have read them
    uint64_t received[CONSUMER_WARPS]; // and here, when the other slices' sums are there
};

// A turn is one cluster's work on its part of c. To fill a cluster, some tiles may lie outside c.
template <int N> __device__ corner corner_of_turn(int turn, const problem &p) {
    const corner part = corner_of(turn, p.rows, p.cols, 1, 1, p.band);
    const int below = p.cluster.down > 1 ? blockIdx.y : 0; // otherwise blockIdx.y is a slice
    return {(part.row * p.cluster.down + below) * TILE_M,
            (part.col * p.cluster.across + (int)blockIdx.z) * N};
}

// Waits until the barriers are set up in every block that shares loads. Every warp calls it once.
__device__ inline void await_set_up(const problem &p) {
    if (p.cluster.sharers() > 1)
        await_cluster();
    else
        asm volatile("barrier.sync 0;" ::: "memory");
}

// Loads the tiles of a, or of b. Blocks side by side have the same a, and blocks above one another
// the same b. Each of the two then loads half of it for both. A whole warp calls this, and finds
// its first tile while another warp sets up the barriers.
template <class T, int N>
__device__ void produce(workspace<N> &shared, const problem &p, bool is_b) {
    constexpr int STAGES = workspace<N>::STAGES;
    const step_range own = steps_of(p);
    const operand &matrix = is_b ? p.b : p.a;
    const int rows = is_b ? p.n : p.m, tile_rows = is_b ? N : TILE_M;
    const bool is_shared = (is_b ? p.cluster.down : p.cluster.across) > 1;
    const uint16_t receivers = is_b ? 3 << 2 * blockIdx.z : (1 | 1 << p.cluster.down) << blockIdx.y;
    const int box_rows = is_shared ? tile_rows / 2 : tile_rows;
    const int own_row = is_shared ? (is_b ? blockIdx.y : blockIdx.z) * box_rows : 0;
    const auto top_of = [&](int turn) {
        const corner at = corner_of_turn<N>(turn, p);
        return is_b ? at.col : at.row;
    };
    int top = top_of(blockIdx.x);
    if (top + tile_rows > rows && is_elected())
        prefetch_map(&matrix.last);
    await_set_up(p);
    if (!is_elected())
        return;

    cursor<STAGES> next;
    // Every other turn runs backwards, and so starts with what is freshest in L2.
    bool is_backwards = false;
    for (int turn = blockIdx.x;; is_backwards = !is_backwards) {
        const int row = top + own_row, bytes = min(max(rows - top, 0), tile_rows) * sizeof(box_row);
        const CUtensorMap *map = row + box_rows > rows ? &matrix.last : &matrix.whole;
#pragma unroll 1
        for (int step = 0; step < own.whole + own.has_short; step++, next.advance()) {
            const int box = is_backwards && step < own.whole ? own.whole - 1 - step : step;
            const box_corner from = {row, (own.first + box) * BOX_COLS<T>};
            stage<N> &spare = shared.stages[next.stage];
            box_row *to = (is_b ? spare.b : spare.a) + own_row;
            uint64_t *full = &shared.full[next.stage];
            await_phase(&shared.empty[next.stage], next.parity ^ 1);
            arrive_expecting(full, bytes);
            if (row < rows && is_shared)
                start_multicast(to, map, from, full, receivers);
            else if (row < rows)
                start_load(to, map, from, full);
        }
        turn += gridDim.x;
        if (turn >= p.rows * p.cols)
            break;
        top = top_of(turn);
    }
    // The block must not end while another block's consumers have yet to arrive at its barriers.
    if (p.cluster.sharers() > 1) {
#pragma unroll 1
        for (int i = 0; i < STAGES; i++, next.advance())
            await_phase(&shared.empty[next.stage], next.parity ^ 1);
    }
}

// Sends one box of a warp's results to c, through its outgoing boxes in turn. If the boxes do not
// divide the tile, the last one overlaps the one before.
template <int N>
__device__ void send_results(workspace<N> &shared, const problem &p, const unsigned *results,
                             corner tile_at, int box, int warp) {
    const int col = min(box * OUT_COLS, N - OUT_COLS);
    const box_corner at = {tile_at.row + 16 * warp, tile_at.col + col};
    send_box<workspace<N>::OUTGOING - 1>(
        &p.c, at, shared.outgoing[warp][box % workspace<N>::OUTGOING], &results[col / 4]);
}

template <class T, int N>
__device__ void consume(workspace<N> &shared, const problem &p, int warp) {
    float sums[N / 2];
    unsigned results[N / 4];
    corner finished;
    cursor<workspace<N>::STAGES> next;
    int previous;
    const step_range own = steps_of(p);

    // Tells each block that fills the stage that this warp has read it. A lane tells one.
    const int lane = threadIdx.x % 32;
    const bool tells = lane < p.cluster.sharers();
    const int rank = p.cluster.slices > 1 ? blockIdx.y : min(lane, p.cluster.sharers() - 1);
    const unsigned empty = address_in_block(shared.empty, rank);
    const auto release = [&](int stage) {
        if (tells)
            arrive_in_cluster(empty + stage * sizeof(uint64_t));
    };

    // Starts this step's products before it waits for the last step's, so some are always queued.
    const auto multiply = [&](int step, int chunks) {
        const stage<N> &from = shared.stages[next.stage];
        const uint64_t a = describe_operand(from.a[warp / 4 * 64]), b = describe_operand(from.b);
        await_phase(&shared.full[next.stage], next.parity);
        begin_products();
#pragma unroll
        for (int chunk = 0; chunk < CHUNKS; chunk += 2)
            if (chunk < chunks)
                start_product<T, N>(sums, a + chunk, b + chunk, step > 0 || chunk > 0);
        commit_products();
        if (step > 0) {
            await_products<1>();
            release(previous);
        }
        previous = next.stage;
        next.advance();
    };

    await_set_up(p);
    for (int turn = blockIdx.x; turn < p.rows * p.cols; turn += gridDim.x) {
        // The last tile's results leave a box at a time, while the tensor cores work on this one.
        int step = 0;
        if (turn != blockIdx.x) {
#pragma unroll
            for (int box = 0; box < workspace<N>::BOXES; box++) {
                if (step < own.whole)
                    multiply(step++, CHUNKS);
                send_results(shared, p, results, finished, box, warp);
            }
        }
        finished = corner_of_turn<N>(turn, p);
        // Without this shuffle, the compiler forgets for some N that all lanes have the same stage.
        next.stage = __shfl_sync(~0u, next.stage, 0);
#pragma unroll 1
        for (; step < own.whole; step++)
            multiply(step, CHUNKS);
        if (own.has_short)
            multiply(step, SHORT_CHUNKS);
        await_sums(sums);
        release(previous);
        if (__builtin_expect(p.cluster.slices > 1, false) &&
            !add_slices<N>(sums, shared.stages, &shared.received[warp], p.cluster.slices, warp))
            return;
#pragma unroll
        for (int i = 0; i < N / 4; i++)
            results[i] = rounded_pair<T>(sums[2 * i], sums[2 * i + 1]);
    }
#pragma unroll
    for (int box = 0; box < workspace<N>::BOXES; box++)
        send_results(shared, p, results, finished, box, warp);
    await_stores<0>(); // shared memory has to outlive the stores that read it
}

// Sets up the barriers. One thread calls it.
template <int N> __device__ void set_up(workspace<N> &shared, const problem &p) {
#pragma unroll
    for (int i = 0; i < workspace<N>::STAGES; i++) {
        init_barrier(&shared.full[i], 2);
        init_barrier(&shared.empty[i], CONSUMER_WARPS * p.cluster.sharers());
    }
    if (p.cluster.slices > 1)
        for (uint64_t &received : shared.received)
            init_barrier(&received, 1);
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

template <class T, int N>
__global__ void __launch_bounds__(THREADS, 1) gemm_wgmma_kernel(const __grid_constant__ problem p) {
    extern __shared__ __align__(1024) uint4 memory[];
    workspace<N> &shared = *(workspace<N> *)memory;
    // The shuffle tells the compiler that all lanes agree.
    const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
    if (warp == 1 && is_elected())
        set_up(shared, p);
    if (warp == 2 && is_elected()) {
        prefetch_map(&p.a.whole);
        prefetch_map(&p.b.whole);
        prefetch_map(&p.c);
    }

    // With the widest tiles, the producers' warpgroup hands most of its registers to the consumers:
    // 40 + 2 * 232 is 3 * 168.
    if (warp < 4) {
        if constexpr (N > 192)
            asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (warp == 0 || warp == 3)
            produce<T>(shared, p, warp == 3);
        else
            await_set_up(p);
    } else {
        if constexpr (N > 192)
            asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        consume<T>(shared, p, warp - 4);
    }
}

// Returns how to launch blocks of the width N in these clusters. The result points to `attribute`.
template <class T, int N>
static cudaLaunchConfig_t configure(cudaLaunchAttribute &attribute, cluster_shape cluster,
                                    unsigned clusters) {
    const unsigned y = cluster.down * cluster.slices, z = cluster.across;
    attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {1, y, z};
    allow_shared(gemm_wgmma_kernel<T, N>, sizeof(workspace<N>));
    return {{clusters, y, z},
            THREADS,
            sizeof(workspace<N>),
            .attrs = &attribute,
            .numAttrs = y * z > 1};
}

// Returns how many clusters of each size the card holds at once. A cluster has to fit into one
// group of SMs (a GPC), so an H100 holds only about 30 clusters of 4.
template <class T> static std::array<int, MOST_SLICES + 1> count_rooms() {
    std::array<int, MOST_SLICES + 1> rooms = {0, sm_count()};
    for (int blocks = 2; blocks <= min(MOST_SLICES, rooms[1]); blocks++) {
        cudaLaunchAttribute attribute;
        const cudaLaunchConfig_t config = configure<T, WIDEST>(attribute, {.slices = blocks}, 1);
        cudaOccupancyMaxActiveClusters(&rooms[blocks], gemm_wgmma_kernel<T, WIDEST>, &config);
    }
    return rooms;
}

template <class T>
static void map_operand(operand *out, const T *matrix, int rows, int k, int box_rows) {
    map_matrix(&out->whole, matrix, rows, k, box_rows);
    map_matrix(&out->last, matrix, rows, k, (rows - 1) % box_rows + 1);
}

// Launches the kernel that has the plan's width, which is N or less.
template <int N, class T, class Result>
static void launch(const wgmma_plan &plan, Result *c, const T *a, const T *b, int m, int n, int k) {
    if constexpr (N > NARROWEST)
        if (plan.width < N)
            return launch<narrower(N)>(plan, c, a, b, m, n, k);
    const cluster_shape cluster = plan.cluster;
    // If all the tiles run at once, any order suits L2. Clusters were then faster with low bands.
    const bool is_low = cluster.sharers() > 1 && plan.waves == 1;
    problem p = {m,      n, plan.rows, plan.cols, is_low ? 2 : BAND_ROWS / TILE_M / cluster.down,
                 cluster};

    p.chunks = k / (16 / sizeof(T));
    map_matrix(&p.c, c, m, n, 16);
    map_operand(&p.a, a, m, k, TILE_M / cluster.across);
    map_operand(&p.b, b, n, k, N / cluster.down);
    cudaLaunchAttribute attribute;
    const cudaLaunchConfig_t config = configure<T, N>(attribute, cluster, plan.clusters);
    cudaLaunchKernelEx(&config, gemm_wgmma_kernel<T, N>, p);
}

template <class T, class Result>
static void gemm(Result *c, const T *a, const T *b, int m, int n, int k) {
    require_whole_chunks(c, a, b, n, k);
    static const auto rooms = count_rooms<T>(); // another card would only get a slower plan
    launch<WIDEST>(best_plan(m, n, k * sizeof(T), rooms.data()), c, a, b, m, n, k);
}

extern "C" void gemm_wgmma_fp16(half *c, const half *a, const half *b, int m, int n, int k) {
    gemm(c, a, b, m, n, k);
}

extern "C" void gemm_wgmma_bf16(nv_bfloat16 *c, const nv_bfloat16 *a, const nv_bfloat16 *b, int m,
                                int n, int k) {
    gemm(c, a, b, m, n, k);
}

extern "C" void gemm_wgmma_fp8(nv_bfloat16 *c, const __nv_fp8_e4m3 *a, const __nv_fp8_e4m3 *b,
                               int m, int n, int k) {
    gemm(c, a, b, m, n, k);
}
