// PER_SM blocks for each SM stride over the array, and a thread has EACH chains.
// variant: PER_SM=1 THREADS=64 EACH=1
// variant: PER_SM=1 THREADS=128 EACH=2
// variant: PER_SM=8 THREADS=256 EACH=1
// variant: PER_SM=2 THREADS=96 EACH=4

#ifndef PER_SM
#define PER_SM 1
#endif
#ifndef THREADS
#define THREADS 64
#endif
#ifndef EACH
#define EACH 1
#endif

__global__ void iterate(double *y, const double *x, double c, int steps, size_t n) {
    const size_t stride = (size_t)gridDim.x * THREADS;
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n; i += EACH * stride) {
        double v[EACH];
        for (int e = 0; e < EACH; e++)
            v[e] = i + e * stride < n ? x[i + e * stride] : 0;
        for (int step = 0; step < steps; step++)
            for (int e = 0; e < EACH; e++)
                v[e] = fma(v[e], v[e], c);
        for (int e = 0; e < EACH; e++)
            if (i + e * stride < n)
                y[i + e * stride] = v[e];
    }
}

static int sm_count() {
    int sms = 1;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    return sms;
}

extern "C" void fma_fp64(double *y, const double *x, double c, int steps, size_t n) {
    iterate<<<PER_SM * sm_count(), THREADS>>>(y, x, c, steps, n);
}
