// A block moves a padded tile with float4 loads and stores, where the sizes allow them.
// variant: SIDE=64 HIGH=16
// variant: SIDE=32 HIGH=32

#ifndef SIDE
#define SIDE 64
#endif
#ifndef HIGH
#define HIGH 16
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    __shared__ float tile[SIDE][SIDE + 1];
    const int top = blockIdx.x / across * SIDE, left = blockIdx.x % across * SIDE,
              x = 4 * threadIdx.x;
    const bool is_whole =
        rows % 4 == 0 && cols % 4 == 0 && top + SIDE <= rows && left + SIDE <= cols;
#pragma unroll
    for (int pass = 0; pass < SIDE; pass += HIGH) {
        const int y = pass + threadIdx.y;
        const float *from = in + (size_t)(top + y) * cols + left + x;
        if (is_whole) {
            const float4 v = *(const float4 *)from;
            tile[y][x] = v.x;
            tile[y][x + 1] = v.y;
            tile[y][x + 2] = v.z;
            tile[y][x + 3] = v.w;
        } else if (top + y < rows) {
            for (int j = 0; j < 4 && left + x + j < cols; j++)
                tile[y][x + j] = from[j];
        }
    }
    __syncthreads(); // below, a thread reads cells that others filled
#pragma unroll
    for (int pass = 0; pass < SIDE; pass += HIGH) {
        const int y = pass + threadIdx.y;
        float *to = out + (size_t)(left + y) * rows + top + x;
        if (is_whole) {
            *(float4 *)to = make_float4(tile[x][y], tile[x + 1][y], tile[x + 2][y], tile[x + 3][y]);
        } else if (left + y < cols) {
            for (int j = 0; j < 4 && top + x + j < rows; j++)
                to[j] = tile[x + j][y];
        }
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / SIDE + 1, down = (rows - 1) / SIDE + 1;
    transpose_kernel<<<across * down, dim3(SIDE / 4, HIGH)>>>(out, in, rows, cols, across);
}
