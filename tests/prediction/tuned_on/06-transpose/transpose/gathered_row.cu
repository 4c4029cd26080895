// The writes run along rows of out, and the reads are scattered down columns of in.
// variant: THREADS=256 LINES=1
// variant: THREADS=32 LINES=8

#ifndef THREADS
#define THREADS 256
#endif
#ifndef LINES
#define LINES 1
#endif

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
