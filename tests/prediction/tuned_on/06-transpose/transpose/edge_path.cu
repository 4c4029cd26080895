// Tiles inside the matrix go through shared memory with no tests, and edge tiles go directly.
// variant: TILE=64 ROWS=4 PAD=1
// variant: TILE=32 ROWS=4 PAD=0
// variant: TILE=16 ROWS=16 PAD=1

#ifndef TILE
#define TILE 64
#endif
#ifndef ROWS
#define ROWS 4
#endif
#ifndef PAD
#define PAD 1
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    __shared__ float tile[TILE][TILE + PAD];
    const int top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;
    const int x = threadIdx.x;
    if (rows - top < TILE || cols - left < TILE) {
        for (int y = threadIdx.y; y < TILE; y += ROWS)
            if (top + y < rows && left + x < cols)
                out[(size_t)(left + x) * rows + top + y] = in[(size_t)(top + y) * cols + left + x];
        return;
    }
    for (int j = 0; j < TILE; j += ROWS)
        tile[threadIdx.y + j][x] = in[(size_t)(top + threadIdx.y + j) * cols + left + x];
    __syncthreads(); // A thread reads cells that other threads filled.
    for (int j = 0; j < TILE; j += ROWS)
        out[(size_t)(left + threadIdx.y + j) * rows + top + x] = tile[x][threadIdx.y + j];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / TILE + 1;
    const int down = (rows - 1) / TILE + 1;
    transpose_kernel<<<across * down, dim3(TILE, ROWS)>>>(out, in, rows, cols, across);
}
