// A thread adds EACH elements, and adds that atomically to one of SLOTS totals. A second kernel
// adds up the slots.
// variant: SLOTS=1024 EACH=1
// variant: SLOTS=32 EACH=16
// variant: SLOTS=16384 EACH=1
// variant: SLOTS=4096 EACH=8

#ifndef SLOTS
#define SLOTS 1024
#endif
#ifndef EACH
#define EACH 1
#endif

constexpr int THREADS = 256;

__device__ float slots[SLOTS];

// Returns the warp's total in lane 0.
__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void spread(const float *in, size_t n) {
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    float total = 0;
    for (int e = 0; e < EACH; e++)
        total += first + e * THREADS < n ? in[first + e * THREADS] : 0;
    atomicAdd(&slots[(blockIdx.x * THREADS + threadIdx.x) % SLOTS], total);
}

// One warp adds up the slots.
__global__ void collect(float *out) {
    float total = 0;
    for (int i = threadIdx.x; i < SLOTS; i += 32)
        total += slots[i];
    total = warp_sum(total);
    if (threadIdx.x == 0)
        *out = total;
}

extern "C" void sum(float *out, const float *in, size_t n) {
    void *address;
    cudaGetSymbolAddress(&address, slots);
    cudaMemsetAsync(address, 0, SLOTS * sizeof(float));
    spread<<<(n + THREADS * EACH - 1) / (THREADS * EACH), THREADS>>>(in, n);
    collect<<<1, 32>>>(out);
}
