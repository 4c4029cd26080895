// Each thread gathers a short piece of a column, and writes it as a piece of a row.
// variant: THREADS=128 EACH=4
// variant: THREADS=64 EACH=16

#ifndef THREADS
#define THREADS 128
#endif
#ifndef EACH
#define EACH 4
#endif

// A thread owns EACH consecutive elements of one column of in.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    const int col = blockIdx.x * THREADS + threadIdx.x, top = blockIdx.y * EACH;
    if (col >= cols)
        return;
    float held[EACH];
    for (int e = 0; e < EACH; e++)
        held[e] = top + e < rows ? in[(size_t)(top + e) * cols + col] : 0.0f;
    for (int e = 0; e < EACH; e++)
        if (top + e < rows)
            out[(size_t)col * rows + top + e] = held[e];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const dim3 grid((cols - 1) / THREADS + 1, (rows - 1) / EACH + 1);
    transpose_kernel<<<grid, THREADS>>>(out, in, rows, cols);
}
