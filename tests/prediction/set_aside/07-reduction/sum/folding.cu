// Each launch folds the array to 1 / WAYS of its length, until one value is left.
// variant: WAYS=2
// variant: WAYS=16

#ifndef WAYS
#define WAYS 2
#endif
// FIX=1 does all the folds in one kernel, in shared memory.
#ifndef FIX
#define FIX 0
#endif

#if FIX == 1
// A thread adds WAYS elements that are `folded` apart, and a block folds its 256 totals to one.
__global__ void fold(float *out, const float *from, size_t folded, size_t n) {
    __shared__ float totals[256];
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    float total = 0;
    for (int j = 0; j < WAYS; j++)
        total += i < folded && i + j * folded < n ? from[i + j * folded] : 0;
    totals[threadIdx.x] = total;
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads(); // below, a thread reads a total that another thread wrote
        if (threadIdx.x < half)
            totals[threadIdx.x] += totals[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(out, totals[0]);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t folded = (n - 1) / WAYS + 1;
    cudaMemsetAsync(out, 0, sizeof(float));
    fold<<<(folded - 1) / 256 + 1, 256>>>(out, in, folded, n);
}
#else
// A thread owns one result, which is the sum of WAYS elements that are `folded` apart.
__global__ void fold(float *to, const float *from, size_t folded, size_t n) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= folded)
        return;
    float total = 0;
    for (int j = 0; j < WAYS; j++)
        total += i + j * folded < n ? from[i + j * folded] : 0;
    to[i] = total;
}

extern "C" void sum(float *out, const float *in, size_t n) {
    static float *scratch;
    static size_t room;
    if (n > room) {
        cudaFree(scratch);
        cudaMalloc(&scratch, (n / WAYS + 1) * sizeof(float));
        room = n;
    }
    do {
        const size_t folded = (n - 1) / WAYS + 1;
        fold<<<(folded - 1) / 256 + 1, 256>>>(folded == 1 ? out : scratch, in, folded, n);
        in = scratch;
        n = folded;
    } while (n > 1);
}
#endif
