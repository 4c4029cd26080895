// The blocks are laid over the output, so stores run along rows and loads down columns.
// variant: WIDE=8 HIGH=32
// variant: WIDE=32 HIGH=4
// variant: WIDE=256 HIGH=1

#ifndef WIDE
#define WIDE 8
#endif
#ifndef HIGH
#define HIGH 32
#endif

// A block owns HIGH x WIDE elements of out, and a thread owns one.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    const int x = blockIdx.x % across * WIDE + threadIdx.x,
              y = blockIdx.x / across * HIGH + threadIdx.y;
    if (x < rows && y < cols)
        out[(size_t)y * rows + x] = in[(size_t)x * cols + y];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (rows - 1) / WIDE + 1, down = (cols - 1) / HIGH + 1;
    transpose_kernel<<<across * down, dim3(WIDE, HIGH)>>>(out, in, rows, cols, across);
}
