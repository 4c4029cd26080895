// A fixed grid strides over the points. With IN_PLACE the value is kept in y, which costs a store
// for every FMA.
// variant: BLOCKS=132 THREADS=128 IN_PLACE=0
// variant: BLOCKS=132 THREADS=1024 IN_PLACE=0
// variant: BLOCKS=1500 THREADS=256 IN_PLACE=0
// variant: BLOCKS=2112 THREADS=256 IN_PLACE=1

#ifndef BLOCKS
#define BLOCKS 132
#endif
#ifndef THREADS
#define THREADS 128
#endif
#ifndef IN_PLACE
#define IN_PLACE 0
#endif

__global__ void polynomial_kernel(float *y, const float *x, const float *c, int k, size_t n) {
    for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n;
         i += (size_t)gridDim.x * THREADS) {
        const float point = x[i];
        float value = c[0];
        for (int j = 1; j <= k; j++) {
            value = fmaf(value, point, c[j]);
            if (IN_PLACE)
                y[i] = value;
        }
        y[i] = value;
    }
}

extern "C" void polynomial(float *y, const float *x, const float *c, int k, size_t n) {
    polynomial_kernel<<<BLOCKS, THREADS>>>(y, x, c, k, n);
}
