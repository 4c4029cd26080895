// The array is cut into runs, as it would be for the threads of a CPU.
// variant: RUN=48
// variant: RUN=2048

#ifndef RUN
#define RUN 48
#endif

// A thread owns RUN consecutive elements, and makes one atomic update.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    const size_t first = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) * RUN;
    if (first >= n)
        return;
    const int count = min(n - first, (size_t)RUN);
    float total = 0;
    for (int j = 0; j < count; j++)
        total += in[first + j];
    atomicAdd(out, total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / (128 * RUN) + 1, 128>>>(out, in, n);
}
