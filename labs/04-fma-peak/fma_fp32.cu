// y[i] is x[i] put `steps` times through v = v * v + c, in fp32.
//
// This gives the right answer, far below the peak. Change anything but the signature of fma_fp32.
#include <stddef.h>

constexpr int THREADS = 128; // one for each fp32 lane of an H100's SM

// A thread takes one element through all of its steps, then moves a whole grid further on.
__global__ void iterate(float *y, const float *x, float c, int steps, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS + threadIdx.x;
    const size_t grid_threads = (size_t)gridDim.x * THREADS;

    for (size_t i = first; i < n; i += grid_threads) {
        float v = x[i];
        for (int step = 0; step < steps; step++)
            v = fmaf(v, v, c);
        y[i] = v;
    }
}

// y and x point to GPU memory.
extern "C" void fma_fp32(float *y, const float *x, float c, int steps, size_t n) {
    int sms = 0;
    if (cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess)
        return;
    iterate<<<sms, THREADS>>>(y, x, c, steps, n); // one block for each SM
}
