// Checked CUDA calls, facts about the card, and arrays in its memory, for the measuring programs.
// Any failure ends the program with status 2, and a card that cannot run it with status 3.
#ifndef KERNELS_SUPPORT_GPU_CUH
#define KERNELS_SUPPORT_GPU_CUH

#include <stdio.h>
#include <stdlib.h>

#include "common/random.h"

#define CHECK(call) check_cuda(call, #call)

// The grid of the kernels that fill and check arrays. They stride, so it suits any size.
constexpr int HELPER_BLOCKS = 4096;
constexpr int HELPER_THREADS = 256;

inline void check_cuda(cudaError_t status, const char *call) {
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
    exit(2);
}

inline cudaDeviceProp card() {
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    return properties;
}

inline int capability() {
    const cudaDeviceProp properties = card();
    return properties.major * 10 + properties.minor;
}

inline void require_capability(int least, int most = 999) {
    if (least <= capability() && capability() <= most)
        return;
    fprintf(stderr, "the %s cannot run this: it needs sm_%d\n", card().name, least);
    exit(3);
}

// The first line of a table or CSV file: where its numbers come from.
inline void print_origin(const char *command) {
    const cudaDeviceProp properties = card();
    printf("# %s, %d SMs, CUDA %d.%d: %s\n", properties.name, properties.multiProcessorCount,
           CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, command);
}

__device__ inline size_t grid_thread() {
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline size_t grid_threads() {
    return (size_t)gridDim.x * blockDim.x;
}

template <typename T> __global__ void fill(T *array, size_t n, random_stream values) {
    for (size_t i = grid_thread(); i < n; i += grid_threads())
        array[i] = (T)random_value(values, i);
}

// With every bit set, an element of any floating-point type is NaN.
template <typename T> void fill_with_nan(T *array, size_t n) {
    CHECK(cudaMemset(array, 0xff, n * sizeof(T)));
}

template <typename T> T *new_output(size_t n) {
    T *array = NULL;
    CHECK(cudaMalloc(&array, n * sizeof(T)));
    fill_with_nan(array, n);
    return array;
}

// Random multiples of `step`, from -limit * step to limit * step. No two arrays are alike.
template <typename T> T *new_input(size_t n, uint32_t limit, float step) {
    static uint64_t arrays_made;
    T *array = new_output<T>(n);
    const random_stream values = {random_bits(sizeof(T), arrays_made++), limit, step};
    fill<<<HELPER_BLOCKS, HELPER_THREADS>>>(array, n, values);
    CHECK(cudaGetLastError());
    return array;
}

#endif
