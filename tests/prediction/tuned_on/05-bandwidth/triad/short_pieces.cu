// The starter's pieces are cut down to PIECE elements.
// variant: THREADS=512 PIECE=1
// variant: THREADS=64 PIECE=1
// variant: THREADS=128 PIECE=12

#ifndef THREADS
#define THREADS 512
#endif
#ifndef PIECE
#define PIECE 1
#endif

// A thread owns PIECE neighbouring elements.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * PIECE;
    for (int j = 0; j < PIECE; j++)
        if (first + j < n)
            a[first + j] = fmaf(s, c[first + j], b[first + j]);
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / (THREADS * PIECE) + 1, THREADS>>>(a, b, c, s, n);
}
