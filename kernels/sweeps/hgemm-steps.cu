// Lab 13: the rate of an fp16 GEMM at 4096^3 by a warp's patch, the layout of the tiles, and how
// they are filled and read. Prints CSV.
// Needs sm_80.
#include "kernels/support/tensor_problems.cuh"
#include "solutions/13-tensor-gemm/hgemm.cu"

enum { WORDS, LDMATRIX };  // how fragments are loaded
enum { PLAIN, SWIZZLED };  // how tiles are laid out
enum { REGISTERS, ASYNC }; // how they are copied

template <int LAYOUT> __device__ int place(int row, int chunk) {
    return LAYOUT == SWIZZLED ? swizzled(row, chunk) : chunk;
}

// The quarters of a square of a go down first, and those of b across first.
template <int LOADS, int LAYOUT, bool IS_A>
__device__ void load_square(unsigned (&to)[4], const uint4 (*rows)[CHUNKS], int chunk) {
    const int lane = threadIdx.x % 32;
    const auto row_of = [&](int quarter, int row) {
        const int down = IS_A ? quarter % 2 : quarter / 2,
                  across = IS_A ? quarter / 2 : quarter % 2;
        return &rows[8 * down + row][place<LAYOUT>(row, chunk + across)];
    };
    if (LOADS == LDMATRIX) {
        load_matrices(to, row_of(lane / 8, lane % 8));
    } else {
        for (int i = 0; i < 4; i++)
            to[i] = ((const unsigned *)row_of(i, lane / 4))[lane % 4];
    }
}

// The matrices are square, and a whole number of tiles. The copies test for edges even so, as the
// lab's have to.
template <int ROWS, int COLS, int LOADS, int LAYOUT, int COPIES, int STAGES>
__global__ void __launch_bounds__(TILE / ROWS * (TILE / COLS) * 32)
    product(float *c, const __half *a, const __half *b, int side) {
    extern __shared__ stage stages[];
    constexpr int AT_ONCE = TILE / ROWS * (TILE / COLS) * 32 / CHUNKS;
    const int own_row = threadIdx.x / 32 / (TILE / COLS) * ROWS;
    const int own_col = threadIdx.x / 32 % (TILE / COLS) * COLS;
    const auto fill = [&](uint4(*tile)[CHUNKS], const __half *matrix, int top, int first) {
        const int chunk = threadIdx.x % CHUNKS, col = first + chunk * CHUNK;
#pragma unroll
        for (int i = 0; i < TILE; i += AT_ONCE) {
            const int row = i + threadIdx.x / CHUNKS;
            const __half *from = &matrix[(size_t)(top + row) * side + col];
            const bool is_inside = top + row < side && col < side;
            if (COPIES == ASYNC)
                start_copy(&tile[row][place<LAYOUT>(row, chunk)], from, is_inside);
            else
                tile[row][place<LAYOUT>(row, chunk)] =
                    is_inside ? __ldg((const uint4 *)from) : uint4{};
        }
    };
    const auto start = [&](stage &to, int first) {
        fill(to.a, a, blockIdx.y * TILE, first);
        fill(to.b, b, blockIdx.x * TILE, first);
    };

    float sums[ROWS / 16][COLS / 8][4] = {};
    if (STAGES == 2)
        start(stages[0], 0);
    for (int first = 0, now = 0; first < side; first += DEPTH, now ^= STAGES - 1) {
        if (STAGES == 1) {
            __syncthreads(); // nobody reads the stage any more
            start(stages[0], first);
        }
        await_copies();
        __syncthreads(); // the stage is full
        if (STAGES == 2 && first + DEPTH < side)
            start(stages[now ^ 1], first + DEPTH);
        const stage &tiles = stages[now];
#pragma unroll
        for (int chunk = 0; chunk < CHUNKS; chunk += 2) {
            unsigned a_parts[ROWS / 16][4], b_parts[COLS / 16][4];
            for (int i = 0; i < ROWS / 16; i++)
                load_square<LOADS, LAYOUT, true>(a_parts[i], &tiles.a[own_row + 16 * i], chunk);
            for (int j = 0; j < COLS / 16; j++)
                load_square<LOADS, LAYOUT, false>(b_parts[j], &tiles.b[own_col + 16 * j], chunk);
#pragma unroll
            for (int i = 0; i < ROWS / 16; i++)
#pragma unroll
                for (int j = 0; j < COLS / 8; j++)
                    mma(sums[i][j], a_parts[i],
                        {b_parts[j / 2][j % 2 * 2], b_parts[j / 2][j % 2 * 2 + 1]});
        }
    }
    c += (size_t)(blockIdx.y * TILE + own_row + threadIdx.x % 32 / 4) * side + blockIdx.x * TILE +
         own_col + threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < ROWS / 8; i++)
#pragma unroll
        for (int j = 0; j < COLS / 8; j++)
            *(float2 *)&c[8 * i * side + 8 * j] =
                make_float2(sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]);
}

template <int ROWS, int COLS, int LOADS, int LAYOUT, int COPIES, int STAGES>
static void measure(const product_problem<__half> &p) {
    const auto kernel = product<ROWS, COLS, LOADS, LAYOUT, COPIES, STAGES>;
    const int threads = TILE / ROWS * (TILE / COLS) * 32, bytes = STAGES * sizeof(stage);
    CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    const dim3 grid(p.k / TILE, p.k / TILE);
    const double time_ms =
        median_ms([&] { kernel<<<grid, threads, bytes>>>(p.out, p.a, p.b, p.k); });
    verify(p, "hgemm");

    int blocks = 0;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, bytes));
    printf("%dx%d,%s,%s,%s,%d,%d,%.1f\n", ROWS, COLS, LOADS == WORDS ? "words" : "ldmatrix",
           LAYOUT == PLAIN ? "plain" : "swizzled", COPIES == ASYNC ? "cp.async" : "registers",
           STAGES, blocks, billions_per_second(p.flops, time_ms) / 1000);
}

int main() {
    require_capability(80);
    const product_problem<__half> p = {4096, 4096, 4096};
    print_origin("make -s sweep-hgemm-steps");
    puts("patch,loads,layout,copies,stages,blocks_per_sm,tflops");
    measure<64, 64, WORDS, PLAIN, REGISTERS, 1>(p);
    measure<64, 64, LDMATRIX, PLAIN, REGISTERS, 1>(p);
    measure<64, 64, LDMATRIX, SWIZZLED, REGISTERS, 1>(p);
    measure<64, 64, LDMATRIX, SWIZZLED, ASYNC, 1>(p);
    measure<64, 64, LDMATRIX, SWIZZLED, ASYNC, 2>(p);
    measure<64, 64, LDMATRIX, SWIZZLED, REGISTERS, 2>(p);
    measure<64, 64, LDMATRIX, PLAIN, ASYNC, 2>(p);
    measure<64, 64, WORDS, SWIZZLED, ASYNC, 2>(p);
    measure<64, 32, LDMATRIX, SWIZZLED, ASYNC, 2>(p);
    measure<32, 32, LDMATRIX, SWIZZLED, ASYNC, 2>(p);
    measure<16, 32, LDMATRIX, SWIZZLED, ASYNC, 2>(p);
}
