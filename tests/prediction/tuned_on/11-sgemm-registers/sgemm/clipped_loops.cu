// The loops over a patch stop at the matrix's edge, so their lengths are not known when compiling.
// variant: PATCH=4

#ifndef PATCH
#define PATCH 4
#endif

constexpr int SIDE = 16 * PATCH;

// A block owns SIDE x SIDE of c, and a thread owns PATCH x PATCH neighbouring elements.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    __shared__ float as[SIDE][16], bs[16][SIDE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int top = blockIdx.y * SIDE + y * PATCH, left = blockIdx.x * SIDE + x * PATCH;
    const int height = min(PATCH, m - top), width = min(PATCH, n - left);
    float sums[PATCH][PATCH] = {};
    for (int start = 0; start < k; start += 16) {
        for (int i = 0; i < height; i++)
            as[y * PATCH + i][x] = start + x < k ? a[(top + i) * k + start + x] : 0.0f;
        for (int j = 0; j < width; j++)
            bs[y][x * PATCH + j] = start + y < k ? b[(start + y) * n + left + j] : 0.0f;
        __syncthreads(); // A thread reads cells that others filled.
        for (int i = 0; i < height; i++)
            for (int j = 0; j < width; j++)
                for (int d = 0; d < 16; d++)
                    sums[i][j] += as[y * PATCH + i][d] * bs[d][x * PATCH + j];
        __syncthreads(); // The next phase overwrites the tiles.
    }
    for (int i = 0; i < height; i++)
        for (int j = 0; j < width; j++)
            c[(top + i) * n + left + j] = sums[i][j];
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    sgemm_kernel<<<dim3((n - 1) / SIDE + 1, (m - 1) / SIDE + 1), dim3(16, 16)>>>(c, a, b, m, n, k);
}
