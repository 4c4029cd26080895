// y[i] is x[i] put `steps` times through v = v * v + c, in fp16.
// c arrives as a float, and fp16 holds its value exactly.
//
// This gives the right answer, far below the peak. Change anything but the signature of fma_fp16.
#include <cuda_fp16.h>
#include <stddef.h>

constexpr int THREADS = 128;

// A thread takes one element through all of its steps, then moves a whole grid further on.
__global__ void iterate(__half *y, const __half *x, float c, int steps, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS + threadIdx.x;
    const size_t grid_threads = (size_t)gridDim.x * THREADS;
    const __half c_half = __float2half(c);

    for (size_t i = first; i < n; i += grid_threads) {
        __half v = x[i];
        for (int step = 0; step < steps; step++)
            v = __hfma(v, v, c_half);
        y[i] = v;
    }
}

// y and x point to GPU memory.
extern "C" void fma_fp16(__half *y, const __half *x, float c, int steps, size_t n) {
    int sms = 0;
    if (cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess)
        return;
    iterate<<<sms, THREADS>>>(y, x, c, steps, n); // one block for each SM
}
