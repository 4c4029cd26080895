// y[i] is x[i] put `steps` times through v = v * v + c, in fp64.
//
// This gives the right answer, far below the peak. Change anything but the signature of fma_fp64.
#include <stddef.h>

constexpr int THREADS = 32; // one warp: a GeForce SM has only 2 fp64 lanes to keep busy

// A thread takes one element through all of its steps, then moves a whole grid further on.
__global__ void iterate(double *y, const double *x, double c, int steps, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS + threadIdx.x;
    const size_t grid_threads = (size_t)gridDim.x * THREADS;

    for (size_t i = first; i < n; i += grid_threads) {
        double v = x[i];
        for (int step = 0; step < steps; step++)
            v = fma(v, v, c);
        y[i] = v;
    }
}

// y and x point to GPU memory.
extern "C" void fma_fp64(double *y, const double *x, double c, int steps, size_t n) {
    int sms = 0;
    if (cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess)
        return;
    iterate<<<sms, THREADS>>>(y, x, c, steps, n); // one block for each SM
}
