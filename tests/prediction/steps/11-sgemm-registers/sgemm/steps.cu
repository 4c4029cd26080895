// Follows the handout of lab 11. Step 1 gives each thread a patch, step 2 changes the layout, step
// 3 copies four floats at once, and step 4 fetches early and bounds the launch.
// variant: STEP=1
// variant: STEP=2
// variant: STEP=3
// variant: STEP=4
#include <stddef.h>

constexpr int TILE = 128, DEPTH = 8, PATCH = 8;

#if STEP >= 2
#define A_CELL(row, step) a_tile[step][row]
#else
#define A_CELL(row, step) a_tile[row][step]
#endif

// Returns the place in the tile of row or column i of a thread's patch.
__device__ int place(int thread, int i) {
    return STEP >= 2 ? i / 4 * 64 + 4 * thread + i % 4 : PATCH * thread + i;
}

// Returns an element of the matrix, or 0 outside it.
__device__ float load_one(const float *matrix, int row, int col, int rows, int cols) {
    return row < rows && col < cols ? matrix[(size_t)row * cols + col] : 0;
}

// Returns four neighbours in a row, with zeros outside the matrix. col is a multiple of 4.
__device__ float4 load_four(const float *matrix, int row, int col, int rows, int cols) {
    if (cols % 4 == 0 && row < rows && col < cols)
        return *(const float4 *)&matrix[(size_t)row * cols + col];
    return make_float4(
        load_one(matrix, row, col, rows, cols), load_one(matrix, row, col + 1, rows, cols),
        load_one(matrix, row, col + 2, rows, cols), load_one(matrix, row, col + 3, rows, cols));
}

// Stores an element, unless it lies outside the matrix.
__device__ void store_one(float *matrix, float value, int row, int col, int rows, int cols) {
    if (row < rows && col < cols)
        matrix[(size_t)row * cols + col] = value;
}

// Stores those of four neighbours in a row that lie inside the matrix. col is a multiple of 4.
__device__ void store_four(float *matrix, float4 four, int row, int col, int rows, int cols) {
    if (cols % 4 == 0 && row < rows && col < cols) {
        *(float4 *)&matrix[(size_t)row * cols + col] = four;
        return;
    }
    store_one(matrix, four.x, row, col, rows, cols);
    store_one(matrix, four.y, row, col + 1, rows, cols);
    store_one(matrix, four.z, row, col + 2, rows, cols);
    store_one(matrix, four.w, row, col + 3, rows, cols);
}

#if STEP >= 4
#define BOUNDS __launch_bounds__(256, 2)
#else
#define BOUNDS
#endif

// A block of 16 x 16 threads owns a TILE x TILE square of c, and a thread owns a patch of it. In
// each phase a thread copies four neighbours of a and four of b.
__global__ void BOUNDS sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                                    int across) {
#if STEP >= 2
    __shared__ __align__(16) float a_tile[DEPTH][TILE + 4], b_tile[DEPTH][TILE];
#else
    __shared__ float a_tile[TILE][DEPTH], b_tile[DEPTH][TILE];
#endif
    const int x = threadIdx.x, y = threadIdx.y, t = 16 * y + x;
    const int top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;
    const int a_row = t / 2, a_step = t % 2 * 4;
    const int b_step = t / 32, b_col = t % 32 * 4;

    float sums[PATCH][PATCH] = {};
#if STEP >= 4
    float4 a4 = load_four(a, top + a_row, a_step, m, k);
    float4 b4 = load_four(b, b_step, left + b_col, k, n);
#endif
    for (int first = 0; first < k; first += DEPTH) {
#if STEP == 3
        const float4 a4 = load_four(a, top + a_row, first + a_step, m, k);
        const float4 b4 = load_four(b, first + b_step, left + b_col, k, n);
#endif
#if STEP >= 3
        A_CELL(a_row, a_step) = a4.x;
        A_CELL(a_row, a_step + 1) = a4.y;
        A_CELL(a_row, a_step + 2) = a4.z;
        A_CELL(a_row, a_step + 3) = a4.w;
        *(float4 *)&b_tile[b_step][b_col] = b4;
#else
        for (int i = 0; i < 4; i++) {
            A_CELL(a_row, a_step + i) = load_one(a, top + a_row, first + a_step + i, m, k);
            b_tile[b_step][b_col + i] = load_one(b, first + b_step, left + b_col + i, k, n);
        }
#endif
        __syncthreads(); // Below, a thread reads cells that other threads filled.
#if STEP >= 4
        if (first + DEPTH < k) {
            a4 = load_four(a, top + a_row, first + DEPTH + a_step, m, k);
            b4 = load_four(b, first + DEPTH + b_step, left + b_col, k, n);
        }
#endif
#pragma unroll
        for (int step = 0; step < DEPTH; step++) {
            float a_part[PATCH], b_part[PATCH];
#pragma unroll
            for (int i = 0; i < PATCH; i++) {
                a_part[i] = A_CELL(place(y, i), step);
                b_part[i] = b_tile[step][place(x, i)];
            }
#pragma unroll
            for (int i = 0; i < PATCH; i++)
#pragma unroll
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += a_part[i] * b_part[j];
        }
        __syncthreads(); // The next phase overwrites cells that other threads read.
    }

#pragma unroll
    for (int i = 0; i < PATCH; i++) {
#if STEP >= 3
#pragma unroll
        for (int j = 0; j < PATCH; j += 4) {
            const float4 four =
                make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
            store_four(c, four, top + place(y, i), left + place(x, j), m, n);
        }
#else
#pragma unroll
        for (int j = 0; j < PATCH; j++)
            store_one(c, sums[i][j], top + place(y, i), left + place(x, j), m, n);
#endif
    }
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1, down = (m - 1) / TILE + 1;
    sgemm_kernel<<<across * down, dim3(16, 16)>>>(c, a, b, m, n, k, across);
}
