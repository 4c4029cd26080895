// Follows the handout of lab 06. Step 1 goes through a 32 x 32 tile, step 2 pads it, step 3 moves a
// 64 x 64 tile with 64 x 8 threads, and step 4 starts all the loads together.
// variant: STEP=1
// variant: STEP=2
// variant: STEP=3
// variant: STEP=4
#include <stddef.h>

constexpr int TILE = STEP >= 3 ? 64 : 32;
constexpr int BLOCK_ROWS = STEP >= 3 ? 8 : TILE;
constexpr int PADDING = STEP >= 2 ? 1 : 0;

// A block owns one tile, and a thread moves TILE / BLOCK_ROWS of its elements.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    __shared__ float tile[TILE][TILE + PADDING];
    const int first_row = blockIdx.x / across * TILE;
    const int first_col = blockIdx.x % across * TILE;
    const int x = threadIdx.x;

#if STEP >= 4
    for (int i = 0; i < TILE / 8; i++) {
        const int y = threadIdx.y + 8 * i;
        const bool is_inside = first_row + y < rows && first_col + x < cols;
        tile[y][x] = is_inside ? in[(size_t)(first_row + y) * cols + first_col + x] : 0;
    }
#else
#if STEP >= 3
    for (int y = threadIdx.y; y < TILE; y += 8)
#else
    const int y = threadIdx.y;
#endif
        if (first_row + y < rows && first_col + x < cols)
            tile[y][x] = in[(size_t)(first_row + y) * cols + first_col + x];
#endif
    __syncthreads(); // Below, a thread reads cells that other threads filled.

#if STEP >= 4
    for (int i = 0; i < TILE / 8; i++) {
        const int y = threadIdx.y + 8 * i;
#elif STEP >= 3
    for (int y = threadIdx.y; y < TILE; y += 8) {
#else
    {
#endif
        if (first_col + y < cols && first_row + x < rows)
            out[(size_t)(first_col + y) * rows + first_row + x] = tile[x][y];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / TILE + 1;
    const int down = (rows - 1) / TILE + 1;
    transpose_kernel<<<across * down, dim3(TILE, BLOCK_ROWS)>>>(out, in, rows, cols, across);
}
