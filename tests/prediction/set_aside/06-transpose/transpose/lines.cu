// Whole lines are moved with no tile: rows of `out` if GATHER is set, and otherwise rows of `in`.
// variant: GATHER=1 THREADS=256 LINES=1
// variant: GATHER=0 THREADS=512 LINES=1
// variant: GATHER=1 THREADS=128 LINES=8

#ifndef GATHER
#define GATHER 1
#endif
#ifndef THREADS
#define THREADS 256
#endif
#ifndef LINES
#define LINES 1
#endif
// FIX=1 changes the order in shared memory, so that both arrays are accessed along rows.
#ifndef FIX
#define FIX 0
#endif

#if FIX == 1
// A block owns a tile of 32 x 32, and a thread every THREADS-th cell of it.
__global__ void transpose_kernel(float *__restrict__ out, const float *__restrict__ in, int rows,
                                 int cols) {
    __shared__ float tile[32][32];
    const int top = blockIdx.y * 32, left = blockIdx.x * 32, x = threadIdx.x % 32;
    for (int y = threadIdx.x / 32; y < 32; y += THREADS / 32)
        if (top + y < rows && left + x < cols)
            tile[y][x] = in[(size_t)(top + y) * cols + left + x];
    __syncthreads(); // below, a thread reads cells that others filled
    for (int y = threadIdx.x / 32; y < 32; y += THREADS / 32)
        if (left + y < cols && top + x < rows)
            out[(size_t)(left + y) * rows + top + x] = tile[x][y];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const dim3 grid((cols - 1) / 32 + 1, (rows - 1) / 32 + 1);
    transpose_kernel<<<grid, THREADS>>>(out, in, rows, cols);
}
#else
// A block owns LINES neighbouring lines, and a thread every THREADS-th element of each.
__global__ void transpose_kernel(float *__restrict__ out, const float *__restrict__ in, int lines,
                                 int length) {
    for (size_t i = threadIdx.x; i < length; i += THREADS) {
        for (int j = 0; j < LINES; j++) {
            const size_t line = blockIdx.x * LINES + j;
            if (line >= lines)
                break;
            if (GATHER)
                out[line * length + i] = in[i * lines + line];
            else
                out[i * lines + line] = in[line * length + i];
        }
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int lines = GATHER ? cols : rows, length = GATHER ? rows : cols;
    transpose_kernel<<<(lines - 1) / LINES + 1, THREADS>>>(out, in, lines, length);
}
#endif
