// A thread copies RUN elements of one column of in to a row of out, with no tile.
// variant: THREADS=128 RUN=8
// variant: THREADS=256 RUN=64

#ifndef THREADS
#define THREADS 128
#endif
#ifndef RUN
#define RUN 8
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    const int top = blockIdx.x / across * RUN, col = blockIdx.x % across * THREADS + threadIdx.x;
    if (col >= cols)
        return;
    for (int row = top; row < min(top + RUN, rows); row++)
        out[(size_t)col * rows + row] = in[(size_t)row * cols + col];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / THREADS + 1, down = (rows - 1) / RUN + 1;
    transpose_kernel<<<across * down, THREADS>>>(out, in, rows, cols, across);
}
