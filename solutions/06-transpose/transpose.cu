// Transpose through shared memory, so that both the read and the write run along rows.
// in is rows x cols, out is cols x rows, and both are row-major. Any rows, cols >= 1.
#include <stddef.h>

constexpr int TILE = 64;      // also the block's width: two warps to a row
constexpr int BLOCK_ROWS = 8; // so a thread moves 8 elements, and has several loads in flight

// A block owns one TILE x TILE tile. A thread reads cells of one column of it, BLOCK_ROWS apart,
// and writes cells of one row.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    // With the spare column, cell [r][c] is in bank (r + c) % 32, so a column meets every bank.
    __shared__ float tile[TILE][TILE + 1];

    const int first_row = blockIdx.x / across * TILE; // the tile's corner in `in`
    const int first_col = blockIdx.x % across * TILE;
    const int x = threadIdx.x;

    // The loop has a fixed count and stores in every cell, so all its loads can start together.
    for (int i = 0; i < TILE / BLOCK_ROWS; i++) {
        const int y = threadIdx.y + i * BLOCK_ROWS;
        const bool is_inside = first_row + y < rows && first_col + x < cols;
        tile[y][x] = is_inside ? in[(size_t)(first_row + y) * cols + first_col + x] : 0;
    }

    __syncthreads(); // below, a thread reads cells that other threads filled

    for (int i = 0; i < TILE / BLOCK_ROWS; i++) {
        const int y = threadIdx.y + i * BLOCK_ROWS;
        if (first_col + y < cols && first_row + x < rows)
            out[(size_t)(first_col + y) * rows + first_row + x] = tile[x][y];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    // The tiles are numbered row by row along x, since a grid's y ends at 65,535.
    const int across = (cols - 1) / TILE + 1;
    const int down = (rows - 1) / TILE + 1;
    transpose_kernel<<<across * down, dim3(TILE, BLOCK_ROWS)>>>(out, in, rows, cols, across);
}
