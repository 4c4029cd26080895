// A warp works out 32 differences, and makes 30 results from them by shuffles.
// variant: THREADS=256

#ifndef THREADS
#define THREADS 256
#endif

__device__ float energy(float left, float middle, float right) {
    const float smooth = 0.25f * left + 0.5f * middle + 0.25f * right;
    return smooth * smooth;
}

__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    const int lane = threadIdx.x % 32;
    const size_t i = ((size_t)blockIdx.x * THREADS + threadIdx.x) / 32 * 30 + lane;
    const float d = i < n + 2 ? a[i] - b[i] : 0;
    const float result =
        energy(d, __shfl_down_sync(0xffffffff, d, 1), __shfl_down_sync(0xffffffff, d, 2));
    if (lane < 30 && i < n)
        out[i] = result;
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / (THREADS / 32 * 30) + 1, THREADS>>>(out, a, b, n);
}
