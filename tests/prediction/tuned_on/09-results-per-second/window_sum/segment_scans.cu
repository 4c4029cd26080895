// Warps scan segments of 32 cells. A window is the rest of one segment, some whole segments, and
// the start of another.
// variant: THREADS=256 SEGMENTS=128
// variant: THREADS=128 SEGMENTS=32
// variant: THREADS=512 SEGMENTS=16

#ifndef THREADS
#define THREADS 256
#endif
#ifndef SEGMENTS
#define SEGMENTS 128
#endif

constexpr int RESULTS = 32 * SEGMENTS - 256;

// A block owns RESULTS results, and a thread every THREADS-th of those.
__global__ void window_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float before[32 * SEGMENTS], totals[SEGMENTS];
    constexpr int EACH = 32 * SEGMENTS / THREADS;
    const size_t first = (size_t)blockIdx.x * RESULTS;
    const int lane = threadIdx.x % 32;
    float values[EACH];
    for (int j = 0; j < EACH; j++) {
        const size_t i = first + j * THREADS + threadIdx.x;
        values[j] = i < n + w - 1 ? in[i] : 0;
    }
#pragma unroll
    for (int j = 0; j < EACH; j++) {
        const int cell = j * THREADS + threadIdx.x;
        float so_far = values[j];
        for (int offset = 1; offset < 32; offset *= 2) {
            const float earlier = __shfl_up_sync(0xffffffff, so_far, offset);
            if (lane >= offset)
                so_far += earlier;
        }
        before[cell] = so_far - values[j];
        if (lane == 31)
            totals[cell / 32] = so_far;
    }
    __syncthreads(); // a window spans segments that other warps scanned
    for (int cell = threadIdx.x; cell < RESULTS && first + cell < n; cell += THREADS) {
        float total = before[cell + w] - before[cell];
        for (int segment = cell / 32; segment < (cell + w) / 32; segment++)
            total += totals[segment];
        out[first + cell] = total;
    }
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
