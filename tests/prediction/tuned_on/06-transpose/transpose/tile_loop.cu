// A fixed grid of 32 x 8 blocks loops over swizzled 32 x 32 tiles.
// variant: BLOCKS=132
// variant: BLOCKS=400
// variant: BLOCKS=1056

#ifndef BLOCKS
#define BLOCKS 132
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    __shared__ float tile[32][32];
    const int across = (cols + 31) / 32, tiles = across * ((rows + 31) / 32), x = threadIdx.x;
    for (int t = blockIdx.x; t < tiles; t += gridDim.x) {
        const int top = t / across * 32, left = t % across * 32;
        for (int y = threadIdx.y; y < 32; y += 8)
            if (top + y < rows && left + x < cols)
                tile[y][x ^ y] = in[(size_t)(top + y) * cols + left + x];
        __syncthreads(); // below, a thread reads cells that other threads filled
        for (int y = threadIdx.y; y < 32; y += 8)
            if (left + y < cols && top + x < rows)
                out[(size_t)(left + y) * rows + top + x] = tile[x][x ^ y];
        __syncthreads(); // the next tile overwrites cells that others may still be reading
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    transpose_kernel<<<BLOCKS, dim3(32, 8)>>>(out, in, rows, cols);
}
