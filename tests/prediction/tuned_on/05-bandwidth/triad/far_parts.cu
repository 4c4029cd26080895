// The arrays are cut into PARTS equal parts, and a thread does one element of each.
// variant: PARTS=4 THREADS=256
// variant: PARTS=2 THREADS=32
// variant: PARTS=1 THREADS=96

#ifndef PARTS
#define PARTS 4
#endif
#ifndef THREADS
#define THREADS 256
#endif

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n,
                             size_t length) {
    const size_t t = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= length)
        return;
    for (int part = 0; part < PARTS; part++) {
        const size_t i = part * length + t;
        if (i < n)
            a[i] = b[i] + s * c[i];
    }
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t length = (n + PARTS - 1) / PARTS;
    triad_kernel<<<(length + THREADS - 1) / THREADS, THREADS>>>(a, b, c, s, n, length);
}
