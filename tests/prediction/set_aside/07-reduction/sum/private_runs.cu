// The array is cut into runs, as it would be for the threads of a CPU.
// variant: RUN=48
// variant: RUN=2048

#ifndef RUN
#define RUN 48
#endif
// FIX=1 interleaves the runs of a block's threads, so that neighbours read neighbouring elements.
// FIX=2 combines the totals of a block, which then makes one atomic update.
#ifndef FIX
#define FIX 0
#endif

// A thread owns RUN consecutive elements, and makes one atomic update.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
#if FIX == 1
    const size_t first = (size_t)blockIdx.x * blockDim.x * RUN + threadIdx.x;
    if (first >= n)
        return;
    const int count = min((n - first - 1) / 128 + 1, (size_t)RUN);
    float total = 0;
    for (int j = 0; j < count; j++)
        total += in[first + j * 128];
    atomicAdd(out, total);
#elif FIX == 2
    __shared__ float of_warp[4];
    const size_t first = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) * RUN;
    const int count = first < n ? min(n - first, (size_t)RUN) : 0;
    float total = 0;
    for (int j = 0; j < count; j++)
        total += in[first + j];
    for (int offset = 16; offset > 0; offset /= 2)
        total += __shfl_down_sync(0xffffffff, total, offset);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = total;
    __syncthreads(); // below, thread 0 reads what the other warps wrote
    if (threadIdx.x == 0)
        atomicAdd(out, of_warp[0] + of_warp[1] + of_warp[2] + of_warp[3]);
#else
    const size_t first = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) * RUN;
    if (first >= n)
        return;
    const int count = min(n - first, (size_t)RUN);
    float total = 0;
    for (int j = 0; j < count; j++)
        total += in[first + j];
    atomicAdd(out, total);
#endif
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / (128 * RUN) + 1, 128>>>(out, in, n);
}
