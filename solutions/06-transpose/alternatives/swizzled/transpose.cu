// The stretch task: no bank conflicts and no spare column. Cell (r, c) is kept at tile[r][c ^ r].
#include <stddef.h>

constexpr int TILE = 64;
constexpr int BLOCK_ROWS = 8;

// A block owns one TILE x TILE tile, and a thread moves TILE / BLOCK_ROWS cells of it.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    __shared__ float tile[TILE][TILE];

    const int first_row = blockIdx.x / across * TILE;
    const int first_col = blockIdx.x % across * TILE;
    const int x = threadIdx.x;

    // The loop has a fixed count and stores in every cell, so all its loads can start together.
    for (int i = 0; i < TILE / BLOCK_ROWS; i++) {
        const int y = threadIdx.y + i * BLOCK_ROWS;
        const bool is_inside = first_row + y < rows && first_col + x < cols;
        tile[y][x ^ y] = is_inside ? in[(size_t)(first_row + y) * cols + first_col + x] : 0;
    }

    __syncthreads(); // below, a thread reads cells that other threads filled

    for (int i = 0; i < TILE / BLOCK_ROWS; i++) {
        const int y = threadIdx.y + i * BLOCK_ROWS;
        if (first_col + y < cols && first_row + x < rows)
            out[(size_t)(first_col + y) * rows + first_row + x] = tile[x][y ^ x];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / TILE + 1;
    const int down = (rows - 1) / TILE + 1;
    transpose_kernel<<<across * down, dim3(TILE, BLOCK_ROWS)>>>(out, in, rows, cols, across);
}
