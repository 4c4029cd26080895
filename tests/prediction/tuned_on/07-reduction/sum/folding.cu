// Each launch folds the array to 1 / WAYS of its length, until one value is left.
// variant: WAYS=2
// variant: WAYS=16

#ifndef WAYS
#define WAYS 2
#endif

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
