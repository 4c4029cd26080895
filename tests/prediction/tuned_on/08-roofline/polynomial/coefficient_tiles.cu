// The coefficients pass through shared memory a tile at a time.
// variant: THREADS=128 POINTS=16 TILE=128
// variant: THREADS=256 POINTS=1 TILE=16
// variant: THREADS=256 POINTS=4 TILE=32

#ifndef THREADS
#define THREADS 128
#endif
#ifndef POINTS
#define POINTS 16
#endif
#ifndef TILE
#define TILE 128
#endif

// A thread owns POINTS points, a block's width apart. TILE is at most THREADS.
__global__ void horner(float *y, const float *x, const float *c, int k, size_t n) {
    __shared__ float tile[TILE];
    const size_t first = (size_t)blockIdx.x * THREADS * POINTS + threadIdx.x;
    float point[POINTS], value[POINTS];
    for (int p = 0; p < POINTS; p++) {
        point[p] = first + p * THREADS < n ? x[first + p * THREADS] : 0.0f;
        value[p] = c[0];
    }
    for (int start = 1; start <= k; start += TILE) {
        const int count = min(TILE, k + 1 - start);
        if (threadIdx.x < count)
            tile[threadIdx.x] = c[start + threadIdx.x];
        __syncthreads(); // Every thread reads the whole tile.
        for (int j = 0; j < count; j++)
            for (int p = 0; p < POINTS; p++)
                value[p] = fmaf(value[p], point[p], tile[j]);
        __syncthreads(); // The next trip overwrites the tile.
    }
    for (int p = 0; p < POINTS; p++)
        if (first + p * THREADS < n)
            y[first + p * THREADS] = value[p];
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    horner<<<(n - 1) / (THREADS * POINTS) + 1, THREADS>>>(y, x, c, k, n);
}
