// Each launch shrinks the array by THREADS x EACH, with a shared tree whose last warp shuffles.
// variant: THREADS=256 EACH=2
// variant: THREADS=1024 EACH=1
// variant: THREADS=128 EACH=16

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 2
#endif

__global__ void shrink(float *out, const float *in, size_t n) {
    __shared__ float cells[THREADS];
    const int t = threadIdx.x;
    float total = 0;
    for (int e = 0; e < EACH; e++) {
        const size_t i = ((size_t)blockIdx.x * EACH + e) * THREADS + t;
        if (i < n)
            total += in[i];
    }
    cells[t] = total;
    for (int gap = blockDim.x / 2; gap >= 32; gap /= 2) {
        __syncthreads(); // this round reads what the last one wrote
        if (t < gap)
            cells[t] += cells[t + gap];
    }
    if (t >= 32)
        return;
    total = cells[t];
    for (int offset = 16; offset > 0; offset /= 2)
        total += __shfl_down_sync(0xffffffff, total, offset);
    if (t == 0)
        out[blockIdx.x] = total;
}

extern "C" void sum(float *out, const float *in, size_t n) {
    static float *scratch;
    static size_t room;
    const size_t needed = 2 * (n / (THREADS * EACH)) + 8; // for all the levels together
    if (needed > room) {
        cudaFree(scratch);
        cudaMalloc(&scratch, needed * sizeof(float));
        room = needed;
    }
    float *next = scratch;
    while (n > THREADS * EACH) {
        const size_t blocks = (n - 1) / (THREADS * EACH) + 1;
        shrink<<<blocks, THREADS>>>(next, in, n);
        in = next;
        next += blocks;
        n = blocks;
    }
    shrink<<<1, THREADS>>>(out, in, n);
}
