// A thread turns a 4 x 4 patch in registers, with float4 accesses where the sizes allow them.
// variant: WIDE=32 HIGH=8
// variant: WIDE=8 HIGH=16
// variant: WIDE=2 HIGH=64

#ifndef WIDE
#define WIDE 32
#endif
#ifndef HIGH
#define HIGH 8
#endif

__global__ void transpose_kernel(float *out, const float *in, int rows, int cols) {
    const int left = 4 * (blockIdx.x * WIDE + threadIdx.x),
              top = 4 * (blockIdx.y * HIGH + threadIdx.y);
    if (top >= rows || left >= cols)
        return;
    if (rows % 4 != 0 || cols % 4 != 0) {
        for (int row = top; row < min(top + 4, rows); row++)
            for (int col = left; col < min(left + 4, cols); col++)
                out[(size_t)col * rows + row] = in[(size_t)row * cols + col];
        return;
    }
    float4 v[4];
    for (int j = 0; j < 4; j++)
        v[j] = *(const float4 *)&in[(size_t)(top + j) * cols + left];
    float4 *to = (float4 *)&out[(size_t)left * rows + top];
    to[0] = make_float4(v[0].x, v[1].x, v[2].x, v[3].x);
    to[rows / 4] = make_float4(v[0].y, v[1].y, v[2].y, v[3].y);
    to[rows / 4 * 2] = make_float4(v[0].z, v[1].z, v[2].z, v[3].z);
    to[rows / 4 * 3] = make_float4(v[0].w, v[1].w, v[2].w, v[3].w);
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const dim3 grid((cols + 4 * WIDE - 1) / (4 * WIDE), (rows + 4 * HIGH - 1) / (4 * HIGH));
    transpose_kernel<<<grid, dim3(WIDE, HIGH)>>>(out, in, rows, cols);
}
