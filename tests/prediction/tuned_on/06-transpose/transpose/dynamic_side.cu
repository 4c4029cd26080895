// The side of the tile is the width of the block, and the tile is dynamic shared memory.
// variant: SIDE=64 ROWS=8 PAD=1
// variant: SIDE=32 ROWS=16 PAD=2
// variant: SIDE=24 ROWS=8 PAD=0

#ifndef SIDE
#define SIDE 64
#endif
#ifndef ROWS
#define ROWS 8
#endif
#ifndef PAD
#define PAD 1
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    extern __shared__ float tile[];
    const int side = blockDim.x, pitch = side + PAD;
    const int top = blockIdx.x / across * side, left = blockIdx.x % across * side;
    const int x = threadIdx.x;
    for (int y = threadIdx.y; y < side; y += blockDim.y)
        if (top + y < rows && left + x < cols)
            tile[y * pitch + x] = in[(size_t)(top + y) * cols + left + x];
    __syncthreads(); // A thread reads cells that other threads filled.
    for (int y = threadIdx.y; y < side; y += blockDim.y)
        if (left + y < cols && top + x < rows)
            out[(size_t)(left + y) * rows + top + x] = tile[x * pitch + y];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / SIDE + 1;
    const int down = (rows - 1) / SIDE + 1;
    transpose_kernel<<<across * down, dim3(SIDE, ROWS), SIDE *(SIDE + PAD) * sizeof(float)>>>(
        out, in, rows, cols, across);
}
