// A thread moves WIDTH floats as a struct of its own, which has the alignment of one float.
// variant: WIDTH=4 THREADS=256
// variant: WIDTH=8 THREADS=256
// variant: WIDTH=16 THREADS=128

#ifndef WIDTH
#define WIDTH 4
#endif
#ifndef THREADS
#define THREADS 256
#endif

struct pack {
    float v[WIDTH];
};

__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t t = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if ((t + 1) * WIDTH <= n) {
        pack result = ((const pack *)b)[t];
        const pack other = ((const pack *)c)[t];
        for (int j = 0; j < WIDTH; j++)
            result.v[j] += s * other.v[j];
        ((pack *)a)[t] = result;
    } else {
        for (size_t i = t * WIDTH; i < n; i++)
            a[i] = b[i] + s * c[i];
    }
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    triad_kernel<<<(n + THREADS * WIDTH - 1) / (THREADS * WIDTH), THREADS>>>(a, b, c, s, n);
}
