// The peer of this lab and of kernels/sum.cu: CUB's device-wide sum, from the user's own toolkit.
#include <cub/device/device_reduce.cuh>

extern "C" void sum(float *out, const float *in, size_t n) {
    size_t scratch_bytes = 0;
    void *scratch = nullptr;
    if (cub::DeviceReduce::Sum(nullptr, scratch_bytes, in, out, n) != cudaSuccess ||
        cudaMalloc(&scratch, scratch_bytes) != cudaSuccess)
        return;
    // If this fails, *out is left unwritten, and the benchmark says so. It never times allocation.
    cub::DeviceReduce::Sum(scratch, scratch_bytes, in, out, n);
    cudaFree(scratch);
}
