// c = a * b in fp32, where c is m x n, a is m x k and b is k x n, for any sizes from 1 up.
//
// A block owns a TILE x TILE tile of c, and a thread a PATCH x PATCH patch of that, in registers.
// One step along k then takes 4 loads of 16 bytes from shared memory, for 64 FMAs.
#include <stddef.h>

constexpr int SIDE = 16; // a block is SIDE x SIDE threads
constexpr int THREADS = SIDE * SIDE;
constexpr int PATCH = 8;
constexpr int TILE = SIDE * PATCH;
constexpr int DEPTH = 8; // of the tiles of a and b: then each is one float4 for each thread

// Four neighbours in a row, with zeros outside the matrix. `col` is a multiple of 4.
__device__ float4 load4(const float *matrix, int rows, int cols, int row, int col) {
    if (row >= rows || col >= cols)
        return make_float4(0, 0, 0, 0);
    const float *at = &matrix[(size_t)row * cols + col];
    if (cols % 4 == 0) // only then does every row start at a multiple of 16 bytes
        return *(const float4 *)at;
    return make_float4(at[0], col + 1 < cols ? at[1] : 0, col + 2 < cols ? at[2] : 0,
                       col + 3 < cols ? at[3] : 0);
}

// The same for a store, which leaves out whatever is outside the matrix.
__device__ void store4(float *matrix, int rows, int cols, int row, int col, const float *values) {
    if (row >= rows || col >= cols)
        return;
    float *at = &matrix[(size_t)row * cols + col];
    if (cols % 4 == 0) {
        *(float4 *)at = make_float4(values[0], values[1], values[2], values[3]);
        return;
    }
    for (int i = 0; i < 4; i++)
        if (col + i < cols)
            at[i] = values[i];
}

// Where element i of a thread's patch lies along a side of the tile. The patch is not split, so
// threads 4 apart share banks. The FMAs hide most of those conflicts.
__device__ int place(int thread, int i) {
    return PATCH * thread + i;
}

// Two blocks on an SM leave a thread 128 registers.
__global__ void __launch_bounds__(THREADS, 2)
    sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    // a's tile is transposed, so that a patch's rows are neighbours. Its spare columns keep the
    // stores free of bank conflicts, and there are 4 so that each row stays aligned.
    __shared__ __align__(16) float a_tile[DEPTH][TILE + 4], b_tile[DEPTH][TILE];
    const int across = (n + TILE - 1) / TILE;
    const int first_row = blockIdx.x / across * TILE, first_col = blockIdx.x % across * TILE;
    const int x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;

    // The float4 of each tile that this thread fetches.
    const int a_row = 4 * threadIdx.x / DEPTH, a_col = 4 * threadIdx.x % DEPTH;
    const int b_row = 4 * threadIdx.x / TILE, b_col = 4 * threadIdx.x % TILE;
    float4 a_next = load4(a, m, k, first_row + a_row, a_col);
    float4 b_next = load4(b, k, n, b_row, first_col + b_col);

    float sums[PATCH][PATCH] = {};
    for (int first = 0; first < k; first += DEPTH) {
        a_tile[a_col][a_row] = a_next.x;
        a_tile[a_col + 1][a_row] = a_next.y;
        a_tile[a_col + 2][a_row] = a_next.z;
        a_tile[a_col + 3][a_row] = a_next.w;
        *(float4 *)&b_tile[b_row][b_col] = b_next;
        __syncthreads(); // below, a thread reads cells that others filled

        // These arrive while the FMAs run.
        a_next = load4(a, m, k, first_row + a_row, first + DEPTH + a_col);
        b_next = load4(b, k, n, first + DEPTH + b_row, first_col + b_col);
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += a_tile[step][place(y, i)] * b_tile[step][place(x, j)];
        __syncthreads(); // the next trip overwrites cells that others may still be reading
    }

#pragma unroll
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j += 4)
            store4(c, m, n, first_row + place(y, i), first_col + place(x, j), &sums[i][j]);
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int blocks = ((m + TILE - 1) / TILE) * ((n + TILE - 1) / TILE);
    sgemm_kernel<<<blocks, THREADS>>>(c, a, b, m, n, k);
}
