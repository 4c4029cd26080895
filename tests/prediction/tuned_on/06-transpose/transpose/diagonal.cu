// Blocks take their 32 x 32 tiles along diagonals, and turn them as they fill them.
// variant: HIGH=4

#ifndef HIGH
#define HIGH 4
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    __shared__ float tile[32][33];
    const int tile_row = blockIdx.x % (gridDim.x / across);
    const int top = 32 * tile_row,
              left = (blockIdx.x / (gridDim.x / across) + tile_row) % across * 32;
    const int x = threadIdx.x;
    for (int j = 0; j < 32; j += HIGH) {
        const int y = j + threadIdx.y;
        if (top + y < rows && left + x < cols)
            tile[x][y] = in[(size_t)(top + y) * cols + left + x];
    }
    __syncthreads(); // below, a thread reads cells that others filled
    for (int j = 0; j < 32; j += HIGH) {
        const int y = j + threadIdx.y;
        if (left + y < cols && top + x < rows)
            out[(size_t)(left + y) * rows + top + x] = tile[y][x];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / 32 + 1, down = (rows - 1) / 32 + 1;
    transpose_kernel<<<across * down, dim3(32, HIGH)>>>(out, in, rows, cols, across);
}
