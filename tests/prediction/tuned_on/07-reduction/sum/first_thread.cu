// The threads leave their totals in shared memory, and the first adds them up alone.
// variant: THREADS=128 EACH=64
// variant: THREADS=512 EACH=4
// variant: THREADS=1024 EACH=1

#ifndef THREADS
#define THREADS 128
#endif
#ifndef EACH
#define EACH 64
#endif

// A block owns THREADS * EACH elements, and a thread every THREADS-th of those.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ float totals[THREADS];
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float total = 0;
    for (int j = 0; j < EACH; j++)
        if (first + j * THREADS < n)
            total += in[first + j * THREADS];
    totals[threadIdx.x] = total;
    __syncthreads(); // below, thread 0 reads every thread's total
    if (threadIdx.x > 0)
        return;
    for (int i = 1; i < THREADS; i++)
        total += totals[i];
    atomicAdd(out, total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, in, n);
}
