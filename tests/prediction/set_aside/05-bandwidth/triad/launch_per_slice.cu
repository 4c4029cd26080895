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
// With FIX=1, a thread owns EACH float4s instead.
#ifndef FIX
#define FIX 0
#endif

// A thread owns EACH elements of the slice, a whole grid apart.
__global__ void triad_kernel(float *a, const float *b, const float *c, float s, int count) {
#if FIX == 1
    const int thread = blockIdx.x * THREADS + threadIdx.x;
    for (int i = thread; i < count / 4; i += gridDim.x * THREADS) {
        const float4 p = ((const float4 *)b)[i], q = ((const float4 *)c)[i];
        ((float4 *)a)[i] = make_float4(p.x + s * q.x, p.y + s * q.y, p.z + s * q.z, p.w + s * q.w);
    }
    const int last = count / 4 * 4 + thread;
    if (last < count)
        a[last] = b[last] + s * c[last];
#else
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < count; i += gridDim.x * THREADS)
        a[i] = b[i] + s * c[i];
#endif
}

extern "C" void triad(float *a, const float *b, const float *c, float s, size_t n) {
    const size_t slice = (size_t)BLOCKS * THREADS * EACH;
    for (size_t done = 0; done < n; done += slice) {
        const int count = n - done < slice ? n - done : slice;
#if FIX == 1
        triad_kernel<<<(count - 1) / (4 * THREADS * EACH) + 1, THREADS>>>(a + done, b + done,
                                                                          c + done, s, count);
#else
        triad_kernel<<<(count - 1) / (THREADS * EACH) + 1, THREADS>>>(a + done, b + done, c + done,
                                                                      s, count);
#endif
    }
}
