// A fixed number of blocks take tiles from a queue, which is a counter, until none is left.
constexpr int TILE = 32, BLOCK_ROWS = 8, BLOCKS = 512;

__device__ int next_tile;

// A block owns each tile that it takes, and a thread moves every BLOCK_ROWS-th cell of one column.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    __shared__ float cells[TILE][TILE + 1];
    __shared__ int taken;
    const int across = (cols - 1) / TILE + 1, down = (rows - 1) / TILE + 1;
    const int x = threadIdx.x;
    while (true) {
        if (x == 0 && threadIdx.y == 0)
            taken = atomicAdd(&next_tile, 1);
        __syncthreads(); // below, every thread reads taken, and overwrites the last tile's cells
        const int tile = taken;
        if (tile >= across * down)
            return;
        const int top = tile / across * TILE, left = tile % across * TILE;
        for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
            if (top + y < rows && left + x < cols)
                cells[y][x] = in[(size_t)(top + y) * cols + left + x];
        __syncthreads(); // below, a thread reads cells that others filled, and taken is overwritten
        for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
            if (left + y < cols && top + x < rows)
                out[(size_t)(left + y) * rows + top + x] = cells[x][y];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    void *queue = nullptr;
    cudaGetSymbolAddress(&queue, next_tile);
    cudaMemsetAsync(queue, 0, sizeof(int));
    transpose_kernel<<<BLOCKS, dim3(TILE, BLOCK_ROWS)>>>(out, in, rows, cols);
}
