// One kernel does all three steps, and a thread keeps its differences in an array.
// variant: THREADS=256 EACH=2
// variant: THREADS=128 EACH=16

#ifndef THREADS
#define THREADS 256
#endif
#ifndef EACH
#define EACH 2
#endif

// A thread owns EACH consecutive results.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * EACH;
    float d[EACH + 2];
    for (int e = 0; e < EACH + 2; e++)
        d[e] = first + e < n + 2 ? a[first + e] - b[first + e] : 0.0f;
    for (int e = 0; e < EACH; e++) {
        const float smooth = 0.25f * d[e] + 0.5f * d[e + 1] + 0.25f * d[e + 2];
        if (first + e < n)
            out[first + e] = smooth * smooth;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, a, b, n);
}
