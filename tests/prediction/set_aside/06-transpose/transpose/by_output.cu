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
// FIX=1 gives a thread four elements and loads them first. FIX=2 goes through a padded tile.
#ifndef FIX
#define FIX 0
#endif

#if FIX == 1
constexpr int EACH = 4;

// A block owns EACH * HIGH x WIDE elements of out, and a thread owns EACH, HIGH rows apart.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    const int x = blockIdx.x % across * WIDE + threadIdx.x,
              y = blockIdx.x / across * HIGH * EACH + threadIdx.y;
    if (x >= rows)
        return;
    float values[EACH];
    for (int j = 0; j < EACH; j++)
        values[j] = in[(size_t)x * cols + min(y + j * HIGH, cols - 1)];
    for (int j = 0; j < EACH; j++)
        if (y + j * HIGH < cols)
            out[(size_t)(y + j * HIGH) * rows + x] = values[j];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (rows - 1) / WIDE + 1, down = (cols - 1) / (HIGH * EACH) + 1;
    transpose_kernel<<<across * down, dim3(WIDE, HIGH)>>>(out, in, rows, cols, across);
}
#elif FIX == 2
// A block owns WIDE x WIDE elements of out, and a thread owns every HIGH-th of a column.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    __shared__ float tile[WIDE][WIDE + 1];
    const int left = blockIdx.x % across * WIDE, top = blockIdx.x / across * WIDE, x = threadIdx.x;
    for (int y = threadIdx.y; y < WIDE; y += HIGH)
        if (left + y < rows && top + x < cols)
            tile[y][x] = in[(size_t)(left + y) * cols + top + x];
    __syncthreads(); // Below, a thread reads cells that others filled.
    for (int y = threadIdx.y; y < WIDE; y += HIGH)
        if (left + x < rows && top + y < cols)
            out[(size_t)(top + y) * rows + left + x] = tile[x][y];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (rows - 1) / WIDE + 1, down = (cols - 1) / WIDE + 1;
    transpose_kernel<<<across * down, dim3(WIDE, HIGH)>>>(out, in, rows, cols, across);
}
#else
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
#endif
