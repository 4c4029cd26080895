// The tile has no spare column. With SWIZZLE, an exclusive or spreads a column over the banks.
// variant: TILE=64 HIGH=4 SWIZZLE=1
// variant: TILE=32 HIGH=4 SWIZZLE=1
// variant: TILE=64 HIGH=16 SWIZZLE=0
// variant: TILE=8 HIGH=8 SWIZZLE=1

#ifndef TILE
#define TILE 64
#endif
#ifndef HIGH
#define HIGH 4
#endif
#ifndef SWIZZLE
#define SWIZZLE 1
#endif

__device__ int cell(int row, int col) {
    return row * TILE + (SWIZZLE ? col ^ row : col);
}

// A block owns one tile, and a thread moves TILE / HIGH of its cells.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    __shared__ float tile[TILE * TILE];
    const int top = blockIdx.x * TILE, left = blockIdx.y * TILE, x = threadIdx.x;
#pragma unroll
    for (int i = 0; i < TILE; i += HIGH) {
        const int y = i + threadIdx.y;
        tile[cell(y, x)] = in[(size_t)min(top + y, rows - 1) * cols + min(left + x, cols - 1)];
    }
    __syncthreads(); // below, a thread reads cells that others filled
#pragma unroll
    for (int i = 0; i < TILE; i += HIGH) {
        const int y = i + threadIdx.y;
        if (left + y < cols && top + x < rows)
            out[(size_t)(left + y) * rows + top + x] = tile[cell(x, y)];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const dim3 grid((rows - 1) / TILE + 1, (cols - 1) / TILE + 1);
    transpose_kernel<<<grid, dim3(TILE, HIGH)>>>(out, in, rows, cols);
}
