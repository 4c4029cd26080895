// Adds each word to the bin that its byte names, and halves the word. A thread owns one element.
#include <stdint.h>

__global__ void tally_kernel(uint64_t *counts, uint32_t *words, const uint8_t *bytes, size_t n) {
    const size_t i = blockIdx.x * 256ULL + threadIdx.x;
    if (i < n) {
        atomicAdd((unsigned long long *)&counts[bytes[i]], words[i]);
        words[i] /= 2;
    }
}

extern "C" void tally(uint64_t *counts, uint32_t *words, const uint8_t *bytes, size_t n) {
    cudaMemset(counts, 0, 256 * sizeof *counts);
    tally_kernel<<<(n + 255) / 256, 256>>>(counts, words, bytes, n);
}
