// A warp, in place of a thread, walks through a chunk of CHUNK consecutive floats.
// variant: THREADS=256 CHUNK=1024
// variant: THREADS=128 CHUNK=65536
// variant: THREADS=32 CHUNK=256

#ifndef THREADS
#define THREADS 256
#endif
#ifndef CHUNK
#define CHUNK 1024
#endif

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t warp = ((size_t)blockIdx.x * THREADS + threadIdx.x) / 32;
    const size_t end = min(n, (warp + 1) * CHUNK);
    for (size_t i = warp * CHUNK + threadIdx.x % 32; i < end; i += 32)
        a[i] = b[i] + s * c[i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / (THREADS / 32 * CHUNK) + 1, THREADS>>>(a, b, c, s, n);
}
