// Each thread gathers a short piece of a column, and writes it as a piece of a row.
// variant: THREADS=128 EACH=4
// variant: THREADS=64 EACH=16

#ifndef THREADS
#define THREADS 128
#endif
#ifndef EACH
#define EACH 4
#endif

// With FIX=1, the elements change order in a padded tile, and a block has as many threads as
// before.
#ifndef FIX
#define FIX 0
#endif

#if FIX == 1
constexpr int TILE = 32, HEIGHT = THREADS / TILE;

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
// A thread owns EACH consecutive elements of one column of in.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    const int col = blockIdx.x * THREADS + threadIdx.x, top = blockIdx.y * EACH;
    if (col >= cols)
        return;
    float held[EACH];
    for (int e = 0; e < EACH; e++)
        held[e] = top + e < rows ? in[(size_t)(top + e) * cols + col] : 0.0f;
    for (int e = 0; e < EACH; e++)
        if (top + e < rows)
            out[(size_t)col * rows + top + e] = held[e];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const dim3 grid((cols - 1) / THREADS + 1, (rows - 1) / EACH + 1);
    transpose_kernel<<<grid, THREADS>>>(out, in, rows, cols);
}
#endif
