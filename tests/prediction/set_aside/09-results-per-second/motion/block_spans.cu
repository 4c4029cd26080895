// A block walks through a span of SPAN results, and a thread works out all three differences of
// each.
// variant: THREADS=256 SPAN=1024
// variant: THREADS=64 SPAN=64
// variant: THREADS=256 SPAN=262144

#ifndef THREADS
#define THREADS 256
#endif
#ifndef SPAN
#define SPAN 1024
#endif

__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    const size_t begin = (size_t)blockIdx.x * SPAN, end = min(begin + SPAN, n);
    for (size_t i = begin + threadIdx.x; i < end; i += THREADS) {
        const float left = a[i] - b[i];
        const float middle = a[i + 1] - b[i + 1];
        const float right = a[i + 2] - b[i + 2];
        const float smooth = 0.25f * left + 0.5f * middle + 0.25f * right;
        out[i] = smooth * smooth;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / SPAN + 1, THREADS>>>(out, a, b, n);
}
