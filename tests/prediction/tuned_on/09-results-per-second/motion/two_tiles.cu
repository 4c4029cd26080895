// A block copies a and b into two shared tiles, and works out each result from six cells.
// variant: THREADS=256 EACH=4
// variant: THREADS=256 EACH=1
// variant: THREADS=64 EACH=1

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 4
#endif

constexpr int TILE = THREADS * EACH;

__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    __shared__ float a_tile[TILE + 2], b_tile[TILE + 2];
    const size_t base = (size_t)blockIdx.x * TILE;
    for (int i = threadIdx.x; i < TILE + 2 && base + i < n + 2; i += THREADS) {
        a_tile[i] = a[base + i];
        b_tile[i] = b[base + i];
    }
    __syncthreads(); // A result needs cells that other threads filled.
    for (int i = threadIdx.x; i < TILE && base + i < n; i += THREADS) {
        const float s = 0.25f * (a_tile[i] - b_tile[i]) + 0.5f * (a_tile[i + 1] - b_tile[i + 1]) +
                        0.25f * (a_tile[i + 2] - b_tile[i + 2]);
        out[base + i] = s * s;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n + TILE - 1) / TILE, THREADS>>>(out, a, b, n);
}
