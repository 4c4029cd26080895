// The writes run along rows of out, and the reads are scattered down columns of in.
// variant: THREADS=256 LINES=1
// variant: THREADS=32 LINES=8

#ifndef THREADS
#define THREADS 256
#endif
#ifndef LINES
#define LINES 1
#endif

// With FIX=1, the elements change order in a padded tile, and a block has as many threads as
// before.
#ifndef FIX
#define FIX 0
#endif

#if FIX == 1
constexpr int TILE = 32, HEIGHT = THREADS * LINES / TILE;

// A block owns a TILE x TILE tile, and a thread moves TILE / HEIGHT elements.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    __shared__ float tile[TILE][TILE + 1];
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;
    for (int j = 0; j < TILE; j += HEIGHT) {
        const int y = threadIdx.y + j;
        if (top + y < rows && left + x < cols)
            tile[y][x] = in[(size_t)(top + y) * cols + left + x];
    }
    __syncthreads(); // A thread reads cells that others filled.
    for (int j = 0; j < TILE; j += HEIGHT) {
        const int y = threadIdx.y + j;
        if (left + y < cols && top + x < rows)
            out[(size_t)(left + y) * rows + top + x] = tile[x][y];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const dim3 grid((cols - 1) / TILE + 1, (rows - 1) / TILE + 1);
    transpose_kernel<<<grid, dim3(TILE, HEIGHT)>>>(out, in, rows, cols);
}
#else
// A block owns LINES rows of out, and a thread owns every THREADS-th element of one of them.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    const int col = blockIdx.x * LINES + threadIdx.y;
    if (col >= cols)
        return;
    for (int row = threadIdx.x; row < rows; row += THREADS)
        out[(size_t)col * rows + row] = in[(size_t)row * cols + col];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    transpose_kernel<<<(cols - 1) / LINES + 1, dim3(THREADS, LINES)>>>(out, in, rows, cols);
}
#endif
