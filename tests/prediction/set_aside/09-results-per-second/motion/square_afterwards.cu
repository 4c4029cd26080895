// One kernel subtracts and smooths with a striding grid, and a second squares in place.
// variant: BLOCKS=4096 THREADS=256
// variant: BLOCKS=256 THREADS=256

#ifndef BLOCKS
#define BLOCKS 4096
#endif
#ifndef THREADS
#define THREADS 256
#endif
#ifndef FIX
#define FIX 0
#endif

#if FIX == 1
// One kernel does all the steps, and keeps the smoothed value in a register.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        const float s =
            0.25f * (a[i] - b[i]) + 0.5f * (a[i + 1] - b[i + 1]) + 0.25f * (a[i + 2] - b[i + 2]);
        out[i] = s * s;
    }
}
#else
__global__ void smooth_difference(float *out, const float *a, const float *b, size_t n) {
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        out[i] =
            0.25f * (a[i] - b[i]) + 0.5f * (a[i + 1] - b[i + 1]) + 0.25f * (a[i + 2] - b[i + 2]);
}

__global__ void square(float *out, size_t n) {
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        out[i] *= out[i];
}
#endif

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    const size_t needed = (n + THREADS - 1) / THREADS;
#if FIX == 2
    // The number of blocks grows with n.
    const int blocks = needed;
#else
    const int blocks = needed < BLOCKS ? needed : BLOCKS;
#endif
#if FIX == 1
    // One launch does all the steps.
    motion_kernel<<<blocks, THREADS>>>(out, a, b, n);
#else
    smooth_difference<<<blocks, THREADS>>>(out, a, b, n);
    square<<<blocks, THREADS>>>(out, n);
#endif
}
