// A block has two dimensions and numbers its threads along y first, with one float for each.
// variant: WIDE=1 HIGH=256
// variant: WIDE=16 HIGH=16
// variant: WIDE=32 HIGH=32

#ifndef WIDE
#define WIDE 1
#endif
#ifndef HIGH
#define HIGH 256
#endif

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t i = (size_t)blockIdx.x * WIDE * HIGH + threadIdx.x * HIGH + threadIdx.y;
    if (i < n)
        a[i] = fmaf(s, c[i], b[i]);
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n - 1) / (WIDE * HIGH) + 1, dim3(WIDE, HIGH)>>>(a, b, c, s, n);
}
