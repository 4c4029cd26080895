// Each thread keeps the differences for its own results in an array.
// variant: THREADS=128 EACH=4
// variant: THREADS=256 EACH=32

#ifndef THREADS
#define THREADS 128
#endif
#ifndef EACH
#define EACH 4
#endif

// A thread owns EACH neighbouring results.
__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    const size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * EACH;
    if (first >= n)
        return;
    const int count = min((size_t)EACH, n - first);
    float d[EACH + 2];
    for (int j = 0; j < count + 2; j++)
        d[j] = a[first + j] - b[first + j];
    for (int j = 0; j < count; j++) {
        const float smooth = 0.25f * d[j] + 0.5f * d[j + 1] + 0.25f * d[j + 2];
        out[first + j] = smooth * smooth;
    }
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(out, a, b, n);
}
