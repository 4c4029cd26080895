// A thread makes four neighbouring results from a float4 and a float2 of each signal.
// variant: THREADS=256
// variant: THREADS=32

#ifndef THREADS
#define THREADS 256
#endif

__device__ float energy(float left, float middle, float right) {
    const float smooth = 0.25f * left + 0.5f * middle + 0.25f * right;
    return smooth * smooth;
}

__global__ void motion_kernel(float *out, const float *a, const float *b, size_t n) {
    const size_t i = 4 * ((size_t)blockIdx.x * THREADS + threadIdx.x);
    if (i + 4 > n) {
        for (size_t j = i; j < n; j++)
            out[j] = energy(a[j] - b[j], a[j + 1] - b[j + 1], a[j + 2] - b[j + 2]);
        return;
    }
    const float4 a4 = *(const float4 *)&a[i], b4 = *(const float4 *)&b[i];
    const float2 a2 = *(const float2 *)&a[i + 4], b2 = *(const float2 *)&b[i + 4];
    const float d[6] = {a4.x - b4.x, a4.y - b4.y, a4.z - b4.z,
                        a4.w - b4.w, a2.x - b2.x, a2.y - b2.y};
    *(float4 *)&out[i] = make_float4(energy(d[0], d[1], d[2]), energy(d[1], d[2], d[3]),
                                     energy(d[2], d[3], d[4]), energy(d[3], d[4], d[5]));
}

extern "C" void motion(float *out, const float *a, const float *b, size_t n) {
    motion_kernel<<<(n - 1) / (4 * THREADS) + 1, THREADS>>>(out, a, b, n);
}
