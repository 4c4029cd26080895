// A block of SIDE x HIGH threads moves one square tile through shared memory, with PAD spare
// columns.
// variant: SIDE=32 HIGH=32 PAD=0
// variant: SIDE=32 HIGH=8 PAD=0
// variant: SIDE=32 HIGH=4 PAD=1
// variant: SIDE=16 HIGH=16 PAD=1
// variant: SIDE=8 HIGH=8 PAD=0
// variant: SIDE=64 HIGH=4 PAD=0
// variant: SIDE=64 HIGH=16 PAD=1

#ifndef SIDE
#define SIDE 32
#endif
#ifndef HIGH
#define HIGH 32
#endif
#ifndef PAD
#define PAD 0
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    __shared__ float tile[SIDE][SIDE + PAD];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE, x = threadIdx.x;
    for (int j = 0; j < SIDE; j += HIGH) {
        const int y = j + threadIdx.y;
        if (top + y < rows && left + x < cols)
            tile[y][x] = in[(size_t)(top + y) * cols + left + x];
    }
    __syncthreads(); // below, a thread reads cells that other threads filled
    for (int j = 0; j < SIDE; j += HIGH) {
        const int y = j + threadIdx.y;
        if (left + y < cols && top + x < rows)
            out[(size_t)(left + y) * rows + top + x] = tile[x][y];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const dim3 grid((cols + SIDE - 1) / SIDE, (rows + SIDE - 1) / SIDE);
    transpose_kernel<<<grid, dim3(SIDE, HIGH)>>>(out, in, rows, cols);
}
