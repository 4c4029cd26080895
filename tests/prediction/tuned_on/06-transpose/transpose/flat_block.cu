// A one-dimensional block moves a square through shared memory, with PAD spare columns.
// variant: SIDE=32 THREADS=128 PAD=1
// variant: SIDE=64 THREADS=512 PAD=0
// variant: SIDE=16 THREADS=256 PAD=0
// variant: SIDE=4 THREADS=16 PAD=1

#ifndef SIDE
#define SIDE 32
#endif
#ifndef THREADS
#define THREADS 128
#endif
#ifndef PAD
#define PAD 1
#endif

// A block owns SIDE x SIDE elements, and a thread owns every THREADS-th of them.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    __shared__ float square[SIDE][SIDE + PAD];
    const int top = blockIdx.x / across * SIDE, left = blockIdx.x % across * SIDE;
    for (int cell = threadIdx.x; cell < SIDE * SIDE; cell += THREADS) {
        const int y = cell / SIDE, x = cell % SIDE;
        if (top + y < rows && left + x < cols)
            square[y][x] = in[(size_t)(top + y) * cols + left + x];
    }
    __syncthreads(); // Below, a thread reads cells that others filled.
    for (int cell = threadIdx.x; cell < SIDE * SIDE; cell += THREADS) {
        const int y = cell / SIDE, x = cell % SIDE;
        if (left + y < cols && top + x < rows)
            out[(size_t)(left + y) * rows + top + x] = square[x][y];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / SIDE + 1, down = (rows - 1) / SIDE + 1;
    transpose_kernel<<<across * down, THREADS>>>(out, in, rows, cols, across);
}
