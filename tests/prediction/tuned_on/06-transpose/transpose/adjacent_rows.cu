// Each warp moves EACH neighbouring rows of a 32 x 32 tile.
// variant: EACH=8 PAD=1
// variant: EACH=2 PAD=2
// variant: EACH=1 PAD=0

#ifndef EACH
#define EACH 8
#endif
#ifndef PAD
#define PAD 1
#endif

// A block owns a tile, and a thread owns EACH cells above one another. Blocks go down the input.
__global__ void transpose_kernel(float *__restrict__ out, const float *__restrict__ in, int rows,
                                 int cols, int down) {
    __shared__ float tile[32][32 + PAD];
    const int top = blockIdx.x % down * 32, left = blockIdx.x / down * 32;
    const int x = threadIdx.x, y = threadIdx.y * EACH;
    for (int j = 0; j < EACH; j++)
        if (top + y + j < rows && left + x < cols)
            tile[y + j][x] = in[(size_t)(top + y + j) * cols + left + x];
    __syncthreads(); // Below, a warp reads columns that all the warps filled.
    for (int j = 0; j < EACH; j++)
        if (left + y + j < cols && top + x < rows)
            out[(size_t)(left + y + j) * rows + top + x] = tile[x][y + j];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / 32 + 1, down = (rows - 1) / 32 + 1;
    transpose_kernel<<<across * down, dim3(32, 32 / EACH)>>>(out, in, rows, cols, down);
}
