// The host launches once for every BLOCKS * THREADS * EACH elements.
// variant: THREADS=256 BLOCKS=65535 EACH=2
// variant: THREADS=256 BLOCKS=1024 EACH=4

#ifndef THREADS
#define THREADS 256
#endif
#ifndef BLOCKS
#define BLOCKS 65535
#endif
#ifndef EACH
#define EACH 2
#endif

// A thread owns EACH elements of the slice, a whole grid apart.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, int count) {
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < count; i += gridDim.x * THREADS)
        a[i] = b[i] + s * c[i];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t slice = (size_t)BLOCKS * THREADS * EACH;
    for (size_t done = 0; done < n; done += slice) {
        const int count = n - done < slice ? n - done : slice;
        triad_kernel<<<(count - 1) / (THREADS * EACH) + 1, THREADS>>>(a + done, b + done, c + done,
                                                                      s, count);
    }
}
