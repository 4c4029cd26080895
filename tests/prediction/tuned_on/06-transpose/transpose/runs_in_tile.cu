// A thread copies RUN neighbouring floats into a padded tile, and RUN neighbours out of it.
// variant: TILE=32 RUN=2
// variant: TILE=32 RUN=4
// variant: TILE=64 RUN=8

#ifndef TILE
#define TILE 32
#endif
#ifndef RUN
#define RUN 2
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    __shared__ float tile[TILE][TILE + 1];
    const int top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;
    const int y = threadIdx.y;
    for (int j = 0; j < RUN; j++) {
        const int x = threadIdx.x * RUN + j;
        tile[y][x] =
            top + y < rows && left + x < cols ? in[(size_t)(top + y) * cols + left + x] : 0;
    }
    __syncthreads(); // A thread reads cells that other threads filled.
    for (int j = 0; j < RUN; j++) {
        const int x = threadIdx.x * RUN + j;
        if (left + y < cols && top + x < rows)
            out[(size_t)(left + y) * rows + top + x] = tile[x][y];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / TILE + 1;
    const int down = (rows - 1) / TILE + 1;
    transpose_kernel<<<across * down, dim3(TILE / RUN, TILE)>>>(out, in, rows, cols, across);
}
