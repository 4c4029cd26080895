// A block keeps a piece of one row of a in shared memory, and streams b. SPLIT blocks share each
// dot product, and add to c atomically.
// variant: THREADS=256 SPLIT=1
// variant: THREADS=64 SPLIT=4
// variant: THREADS=128 SPLIT=16

#ifndef THREADS
#define THREADS 256
#endif
#ifndef SPLIT
#define SPLIT 1
#endif

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int n, int k) {
    __shared__ float piece[THREADS];
    const int row = blockIdx.y, col = blockIdx.x * THREADS + threadIdx.x;
    float sum = 0;
    for (int first = blockIdx.z * THREADS; first < k; first += SPLIT * THREADS) {
        const int count = min(THREADS, k - first);
        if ((int)threadIdx.x < count)
            piece[threadIdx.x] = a[row * k + first + threadIdx.x];
        __syncthreads(); // below, every thread reads the whole piece
        if (col < n)
            for (int i = 0; i < count; i++)
                sum += piece[i] * b[(first + i) * n + col];
        __syncthreads(); // the next piece overwrites cells that others may still be reading
    }
    if (col < n)
        atomicAdd(&c[row * n + col], sum);
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    cudaMemsetAsync(c, 0, (size_t)m * n * sizeof(float));
    sgemm_kernel<<<dim3((n + THREADS - 1) / THREADS, m, SPLIT), THREADS>>>(c, a, b, n, k);
}
