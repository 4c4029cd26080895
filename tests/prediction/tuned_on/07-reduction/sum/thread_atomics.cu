// Every thread adds its own total straight to the result.
// variant: THREADS=256 EACH=64
// variant: THREADS=128 EACH=1024

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 64
#endif

// A block owns THREADS * EACH elements, and a thread owns EACH of them, a block's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    const size_t start = (size_t)blockIdx.x * THREADS * EACH;
    const size_t end = min(start + THREADS * EACH, n);
    float total = 0;
    for (size_t i = start + threadIdx.x; i < end; i += THREADS)
        total += in[i];
    atomicAdd(out, total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, in, n);
}
