// Each warp has a tile of its own, so the block needs no barrier.
// variant: WARPS=4 PAD=1 UNROLL=32
// variant: WARPS=8 PAD=2 UNROLL=1
// variant: WARPS=1 PAD=0 UNROLL=4

#ifndef WARPS
#define WARPS 4
#endif
#ifndef PAD
#define PAD 1
#endif
#ifndef UNROLL
#define UNROLL 32
#endif

// A warp owns a tile of 32 x 32. A lane reads one column of it and writes one row.
__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    __shared__ float tiles[WARPS][32][32 + PAD];
    constexpr int UNROLLED = UNROLL;
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int top = blockIdx.y * 32, left = (blockIdx.x * WARPS + warp) * 32;
#pragma unroll UNROLLED
    for (int y = 0; y < 32; y++) {
        const bool is_inside = top + y < rows && left + lane < cols;
        tiles[warp][y][lane] = is_inside ? in[(size_t)(top + y) * cols + left + lane] : 0;
    }
    __syncwarp(); // below, a lane reads cells that other lanes filled
#pragma unroll UNROLLED
    for (int x = 0; x < 32; x++)
        if (left + x < cols && top + lane < rows)
            out[(size_t)(left + x) * rows + top + lane] = tiles[warp][lane][x];
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const dim3 grid((cols - 1) / (32 * WARPS) + 1, (rows - 1) / 32 + 1);
    transpose_kernel<<<grid, 32 * WARPS>>>(out, in, rows, cols);
}
