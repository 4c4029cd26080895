// The arrays are taken as matrices of 4096 columns, under a block of WIDE x HIGH threads.
// variant: WIDE=128 HIGH=2 ROWS=4
// variant: WIDE=16 HIGH=16 ROWS=1
// variant: WIDE=2 HIGH=64 ROWS=1

#ifndef WIDE
#define WIDE 128
#endif
#ifndef HIGH
#define HIGH 2
#endif
#ifndef ROWS
#define ROWS 4
#endif

constexpr int COLS = 4096;

// A thread owns ROWS elements of one column.
__global__ void triad_kernel(float *__restrict__ a, const float *__restrict__ b,
                             const float *__restrict__ c, float s, size_t n) {
    const size_t top = (blockIdx.y * HIGH + threadIdx.y) * ROWS;
    const size_t first = top * COLS + blockIdx.x * WIDE + threadIdx.x;
    float results[ROWS];
    for (int row = 0; row < ROWS; row++) {
        const size_t i = first + row * COLS;
        results[row] = i < n ? b[i] + s * c[i] : 0;
    }
    for (int row = 0; row < ROWS; row++)
        if (first + row * COLS < n)
            a[first + row * COLS] = results[row];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    const dim3 grid(COLS / WIDE, (n - 1) / (COLS * HIGH * ROWS) + 1);
    triad_kernel<<<grid, dim3(WIDE, HIGH)>>>(a, b, c, s, n);
}
