// A flat block moves a tile of HIGH x WIDE, whose cells it numbers along the rows of either matrix.
// variant: THREADS=256 HIGH=64 WIDE=32 PAD=1
// variant: THREADS=128 HIGH=8 WIDE=128 PAD=0
// variant: THREADS=512 HIGH=128 WIDE=16 PAD=2

#ifndef THREADS
#define THREADS 256
#endif
#ifndef HIGH
#define HIGH 64
#endif
#ifndef WIDE
#define WIDE 32
#endif
#ifndef PAD
#define PAD 1
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols, int across) {
    __shared__ float tile[HIGH][WIDE + PAD];
    const int top = blockIdx.x / across * HIGH, left = blockIdx.x % across * WIDE;
    for (int i = threadIdx.x; i < HIGH * WIDE; i += THREADS) {
        const int y = i / WIDE, x = i % WIDE;
        if (top + y < rows && left + x < cols)
            tile[y][x] = in[(size_t)(top + y) * cols + left + x];
    }
    __syncthreads(); // below, a thread reads cells that others filled
    for (int i = threadIdx.x; i < HIGH * WIDE; i += THREADS) {
        const int y = i % HIGH, x = i / HIGH;
        if (top + y < rows && left + x < cols)
            out[(size_t)(left + x) * rows + top + y] = tile[y][x];
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int across = (cols - 1) / WIDE + 1, down = (rows - 1) / HIGH + 1;
    transpose_kernel<<<across * down, THREADS>>>(out, in, rows, cols, across);
}
