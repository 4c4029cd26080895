// A tree in shared memory leaves 32 totals, and shuffles finish the block.
// variant: THREADS=512 EACH=16 REAL=float
// variant: THREADS=1024 EACH=2 REAL=double
// variant: THREADS=64 EACH=1 REAL=float

#ifndef THREADS
#define THREADS 512
#endif
#ifndef EACH
#define EACH 16
#endif
#ifndef REAL
#define REAL float
#endif

// A block owns THREADS * EACH elements, and a thread owns EACH of them, a block's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ REAL totals[THREADS];
    const int t = threadIdx.x;
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + t;
    REAL total = 0;
    for (int j = 0; j < EACH; j++)
        if (first + j * THREADS < n)
            total += in[first + j * THREADS];
    totals[t] = total;
    for (int gap = THREADS / 2; gap >= 32; gap /= 2) {
        __syncthreads(); // This round reads what the last one wrote.
        if (t < gap)
            totals[t] += totals[t + gap];
    }
    if (t >= 32)
        return;
    total = totals[t];
    for (int offset = 16; offset > 0; offset /= 2)
        total += __shfl_down_sync(0xffffffff, total, offset);
    if (t == 0)
        atomicAdd(out, (float)total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    cudaMemsetAsync(out, 0, sizeof(float));
    sum_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, in, n);
}
