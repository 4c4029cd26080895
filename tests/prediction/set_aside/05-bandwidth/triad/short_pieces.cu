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
// FIX=1 moves a piece of four as a float4. FIX=2 puts a thread's elements a block's width apart.
#ifndef FIX
#define FIX 0
#endif

// A thread owns PIECE neighbouring elements.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
#if FIX == 1
    static_assert(PIECE == 4, "A piece must be one float4.");
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * PIECE;
    if (first + PIECE <= n) {
        const float4 p = *(const float4 *)&b[first], q = *(const float4 *)&c[first];
        *(float4 *)&a[first] =
            make_float4(fmaf(s, q.x, p.x), fmaf(s, q.y, p.y), fmaf(s, q.z, p.z), fmaf(s, q.w, p.w));
    } else {
        for (size_t i = first; i < n; i++)
            a[i] = fmaf(s, c[i], b[i]);
    }
#elif FIX == 2
    const size_t first = (size_t)blockIdx.x * THREADS * PIECE + threadIdx.x;
    for (int j = 0; j < PIECE; j++) {
        const size_t i = first + j * THREADS;
        if (i < n)
            a[i] = fmaf(s, c[i], b[i]);
    }
#else
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * PIECE;
    for (int j = 0; j < PIECE; j++)
        if (first + j < n)
            a[first + j] = fmaf(s, c[first + j], b[first + j]);
#endif
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / (THREADS * PIECE) + 1, THREADS>>>(a, b, c, s, n);
}
