// One kernel subtracts and smooths with a striding grid, and a second squares in place.
// variant: BLOCKS=4096 THREADS=256
// variant: BLOCKS=256 THREADS=256

#ifndef BLOCKS
#define BLOCKS 4096
#endif
#ifndef THREADS
#define THREADS 256
#endif

__global__ void smooth_difference(float *out, const float *a, const float *b, size_t n) {
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        out[i] =
            0.25f * (a[i] - b[i]) + 0.5f * (a[i + 1] - b[i + 1]) + 0.25f * (a[i + 2] - b[i + 2]);
}

__global__ void square(float *out, size_t n) {
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        out[i] *= out[i];
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    const size_t needed = (n + THREADS - 1) / THREADS;
    const int blocks = needed < BLOCKS ? needed : BLOCKS;
    smooth_difference<<<blocks, THREADS>>>(out, a, b, n);
    square<<<blocks, THREADS>>>(out, n);
}
