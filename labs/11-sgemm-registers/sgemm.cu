// c = a * b in fp32: a is m x k, b is k x n, c is m x n, and all are row-major.
//
// This gives the right answer, and makes two loads for every FMA. Replace it with your kernel from
// lab 10, and go on from there. Change anything but the signature of sgemm.
#include <stddef.h>

constexpr int THREADS = 256;

// A block owns THREADS consecutive elements of one row of c, and a thread computes one of them.
// The threads of a warp read one element of a and 32 neighbours in b, so every access is coalesced.
__global__ void sgemm_kernel(float *c, const float *a, const float *b, int n, int k, int across) {
    const int row = blockIdx.x / across;
    const int col = blockIdx.x % across * THREADS + threadIdx.x;
    if (col >= n)
        return;

    float sum = 0.0f;
    for (int i = 0; i < k; i++)
        sum += a[(size_t)row * k + i] * b[(size_t)i * n + col];
    c[(size_t)row * n + col] = sum;
}

// c, a and b point to GPU memory and do not overlap. c holds rubbish at first.
extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    // The blocks are numbered row by row along x, since a grid's y ends at 65,535.
    const int across = (n - 1) / THREADS + 1;
    sgemm_kernel<<<across * m, THREADS>>>(c, a, b, n, k, across);
}
