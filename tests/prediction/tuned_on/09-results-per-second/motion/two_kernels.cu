// One kernel writes the differences to a scratch array, and another smooths and squares them. Both
// stride with a fixed grid.
// variant: BLOCKS=128 THREADS=256
// variant: BLOCKS=4096 THREADS=512

#ifndef BLOCKS
#define BLOCKS 128
#endif
#ifndef THREADS
#define THREADS 256
#endif

__global__ void subtract(float *d, const float *a, const float *b, size_t n) {
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n;
         i += (size_t)gridDim.x * THREADS)
        d[i] = a[i] - b[i];
}

__global__ void smooth_and_square(float *out, const float *d, size_t n) {
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n;
         i += (size_t)gridDim.x * THREADS) {
        const float smoothed = 0.25f * d[i] + 0.5f * d[i + 1] + 0.25f * d[i + 2];
        out[i] = smoothed * smoothed;
    }
}

// Returns an array of at least n floats, which is kept from call to call.
static float *scratch_for(size_t n) {
    static float *scratch;
    static size_t room;
    if (n > room) {
        cudaFree(scratch);
        cudaMalloc(&scratch, n * sizeof(float));
        room = n;
    }
    return scratch;
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    float *d = scratch_for(n + 2);
    subtract<<<BLOCKS, THREADS>>>(d, a, b, n + 2);
    smooth_and_square<<<BLOCKS, THREADS>>>(out, d, n);
}
