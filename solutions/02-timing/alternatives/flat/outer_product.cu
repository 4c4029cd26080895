// The table with a grid of one dimension, as if it were one long array.

constexpr int THREADS = 256;

// A thread owns one element.
__global__ void fill_table(float *out, const float *u, const float *v, int rows, int cols) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows * cols)
        out[i] = u[i / cols] * v[i % cols];
}

extern "C" void outer_product(float *out, const float *u, const float *v, int rows, int cols) {
    fill_table<<<(rows * cols + THREADS - 1) / THREADS, THREADS>>>(out, u, v, rows, cols);
}
