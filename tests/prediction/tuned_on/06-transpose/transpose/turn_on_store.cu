// A tile is transposed on its way into shared memory, and is read back along its rows.
// variant: TILE=32 HEIGHT=4 PAD=1
// variant: TILE=32 HEIGHT=32 PAD=0
// variant: TILE=8 HEIGHT=8 PAD=0
// variant: TILE=64 HEIGHT=8 PAD=2

#ifndef TILE
#define TILE 32
#endif
#ifndef HEIGHT
#define HEIGHT 4
#endif
#ifndef PAD
#define PAD 1
#endif

// A block owns a TILE x TILE tile, and a thread moves TILE / HEIGHT elements of one column.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    __shared__ float tile[TILE][TILE + PAD];
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;
    for (int j = 0; j < TILE; j += HEIGHT) {
        const int y = threadIdx.y + j;
        if (top + y < rows && left + x < cols)
            tile[x][y] = in[(size_t)(top + y) * cols + left + x];
    }
    __syncthreads(); // A thread reads cells that others filled.
    for (int j = 0; j < TILE; j += HEIGHT) {
        const int y = threadIdx.y + j;
        if (left + y < cols && top + x < rows)
            out[(size_t)(left + y) * rows + top + x] = tile[y][x];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const dim3 grid((cols - 1) / TILE + 1, (rows - 1) / TILE + 1);
    transpose_kernel<<<grid, dim3(TILE, HEIGHT)>>>(out, in, rows, cols);
}
