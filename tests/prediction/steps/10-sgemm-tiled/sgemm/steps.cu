// Follows the handout of lab 10. Step 1 takes whole tiles only, and has no variant because it is
// wrong for other shapes. Step 2 takes any size.
// variant: STEP=2
#include <stddef.h>

constexpr int TILE = 32;

// A block owns a TILE x TILE square of c, and a thread owns one element of it.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k,
                             int across) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.x / across * TILE + y;
    const int col = blockIdx.x % across * TILE + x;

    float sum = 0.0f;
    for (int phase = 0; phase < (k + TILE - 1) / TILE; phase++) {
        const int a_col = phase * TILE + x, b_row = phase * TILE + y;
        a_tile[y][x] = row < m && a_col < k ? a[(size_t)row * k + a_col] : 0;
        b_tile[y][x] = b_row < k && col < n ? b[(size_t)b_row * n + col] : 0;
        __syncthreads(); // Below, a thread reads cells that other threads filled.
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads(); // The next phase overwrites cells that other threads read.
    }
    if (row < m && col < n)
        c[(size_t)row * n + col] = sum;
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1, down = (m - 1) / TILE + 1;
    sgemm_kernel<<<across * down, dim3(TILE, TILE)>>>(c, a, b, m, n, k, across);
}
