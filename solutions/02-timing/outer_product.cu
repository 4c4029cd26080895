// A multiplication table: out[row * cols + col] = u[row] * v[col], for any rows and cols from 1 up.

constexpr int TILE = 16; // a block is TILE x TILE threads

// A block owns one tile of the table, and a thread one element. x runs along a row.
__global__ void outer_product_kernel(float *out, const float *u, const float *v, int rows,
                                     int cols) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows && col < cols)
        out[row * cols + col] = u[row] * v[col];
}

extern "C" void outer_product(float *out, const float *u, const float *v, int rows, int cols) {
    const dim3 block(TILE, TILE);
    const dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    outer_product_kernel<<<grid, block>>>(out, u, v, rows, cols);
}
