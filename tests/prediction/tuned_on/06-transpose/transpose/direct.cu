// A thread moves one element with no tile. Either the loads or the stores run along rows.
// variant: WIDE=32 HIGH=8 STORE_ROWS=0
// variant: WIDE=32 HIGH=8 STORE_ROWS=1
// variant: WIDE=16 HIGH=16 STORE_ROWS=0
// variant: WIDE=8 HIGH=32 STORE_ROWS=0
// variant: WIDE=256 HIGH=1 STORE_ROWS=1
// variant: WIDE=8 HIGH=4 STORE_ROWS=1

#ifndef WIDE
#define WIDE 32
#endif
#ifndef HIGH
#define HIGH 8
#endif
#ifndef STORE_ROWS
#define STORE_ROWS 0
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    const int x = blockIdx.x * WIDE + threadIdx.x, y = blockIdx.y * HIGH + threadIdx.y;
    const int row = STORE_ROWS ? x : y, col = STORE_ROWS ? y : x;
    if (row < rows && col < cols)
        out[(size_t)col * rows + row] = in[(size_t)row * cols + col];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = STORE_ROWS ? rows : cols, down = STORE_ROWS ? cols : rows;
    const dim3 grid((across + WIDE - 1) / WIDE, (down + HIGH - 1) / HIGH);
    transpose_kernel<<<grid, dim3(WIDE, HIGH)>>>(out, in, rows, cols);
}
