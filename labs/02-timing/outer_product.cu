// A multiplication table: out[row * cols + col] = u[row] * v[col], for rows, cols <= 16384.
// All three arrays are in the GPU's memory already.
//
// So far one thread works out one element. Change anything but the signature of outer_product.

__global__ void outer_product_kernel(float *out, const float *u, const float *v, int rows,
                                     int cols) {
    out[0] = u[0] * v[0];
}

extern "C" void outer_product(float *out, const float *u, const float *v, int rows, int cols) {
    outer_product_kernel<<<1, 1>>>(out, u, v, rows, cols);
}
