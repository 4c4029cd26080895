// out is the transpose of in: in is rows x cols, out is cols x rows, and both are row-major.
// Any rows and cols from 1 to 16384.
//
// This gives the right answer, far below the speed of a copy. Change anything but the signature of
// transpose.
#include <stddef.h>

constexpr int BLOCK_COLS = 32; // threadIdx.x: a warp is one row of the block
constexpr int BLOCK_ROWS = 8;  // threadIdx.y

// A block owns BLOCK_ROWS x BLOCK_COLS elements of `in`, and a thread moves one of them.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    const int row = blockIdx.x / across * BLOCK_ROWS + threadIdx.y;
    const int col = blockIdx.x % across * BLOCK_COLS + threadIdx.x;

    if (row < rows && col < cols)
        out[(size_t)col * rows + row] = in[(size_t)row * cols + col];
}

// out and in point to GPU memory and do not overlap.
extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    // The blocks are numbered row by row along x, since a grid's y ends at 65,535.
    const int across = (cols - 1) / BLOCK_COLS + 1;
    const int down = (rows - 1) / BLOCK_ROWS + 1;
    transpose_kernel<<<across * down, dim3(BLOCK_COLS, BLOCK_ROWS)>>>(out, in, rows, cols, across);
}
