// A fixed grid strides over the output, and finds each element's row and column by a 64-bit
// division.
// variant: BLOCKS=132 THREADS=256
// variant: BLOCKS=4096 THREADS=256

#ifndef BLOCKS
#define BLOCKS 132
#endif
#ifndef THREADS
#define THREADS 256
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    const size_t n = (size_t)rows * cols;
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n;
         i += (size_t)gridDim.x * THREADS)
        out[i] = in[i % rows * cols + i / rows];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    transpose_kernel<<<BLOCKS, THREADS>>>(out, in, rows, cols);
}
