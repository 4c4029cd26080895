// There is no guard. A thread outside the matrix moves the nearest element inside it, so several
// threads store the same value at the same address.
constexpr int TILE = 16;

// A block owns one TILE x TILE tile, and a thread one element.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    const int row = min((int)(blockIdx.x / across * TILE + threadIdx.y), rows - 1);
    const int col = min((int)(blockIdx.x % across * TILE + threadIdx.x), cols - 1);
    out[(size_t)col * rows + row] = in[(size_t)row * cols + col];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / TILE + 1, down = (rows - 1) / TILE + 1;
    transpose_kernel<<<across * down, dim3(TILE, TILE)>>>(out, in, rows, cols, across);
}
