// A thread moves one vector of WIDTH floats, and a second launch finishes the odd elements.
// variant: THREADS=512 WIDTH=4
// variant: THREADS=96 WIDTH=2
// variant: THREADS=64 WIDTH=1

#ifndef THREADS
#define THREADS 512
#endif
#ifndef WIDTH
#define WIDTH 4
#endif

struct __align__(4 * WIDTH) pack {
    float at[WIDTH];
};

__global__ void body(pack *a, const pack *b, const pack *c, float s, size_t packs) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= packs)
        return;
    pack result = b[i];
    const pack scaled = c[i];
    for (int j = 0; j < WIDTH; j++)
        result.at[j] += s * scaled.at[j];
    a[i] = result;
}

__global__ void tail(float *a, const float *b, const float *c, float s) {
    a[threadIdx.x] = b[threadIdx.x] + s * c[threadIdx.x];
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t packs = n / WIDTH, done = packs * WIDTH;
    if (packs > 0)
        body<<<(packs - 1) / THREADS + 1, THREADS>>>((pack *)a, (const pack *)b, (const pack *)c, s,
                                                     packs);
    if (done < n)
        tail<<<1, n - done>>>(a + done, b + done, c + done, s);
}
