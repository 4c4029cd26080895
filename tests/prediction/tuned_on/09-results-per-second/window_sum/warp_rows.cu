// A warp scans ROWS rows of 32 floats by shuffles, with a carry, and the block then adds the
// earlier warps' totals.
// variant: THREADS=256 ROWS=12
// variant: THREADS=512 ROWS=2

#ifndef THREADS
#define THREADS 256
#endif
#ifndef ROWS
#define ROWS 12
#endif

constexpr int RESULTS = THREADS * ROWS - 256;

__global__ void window_sum_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float prefix[THREADS * ROWS], of_warp[THREADS / 32];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, start = warp * 32 * ROWS + lane;
    const size_t first = (size_t)blockIdx.x * RESULTS;
    float values[ROWS], carry = 0;
    for (int r = 0; r < ROWS; r++)
        values[r] = first + start + 32 * r < n + w - 1 ? in[first + start + 32 * r] : 0;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        float so_far = values[r];
        for (int offset = 1; offset < 32; offset *= 2) {
            const float earlier = __shfl_up_sync(0xffffffff, so_far, offset);
            if (lane >= offset)
                so_far += earlier;
        }
        values[r] = carry + so_far - values[r];
        carry += __shfl_sync(0xffffffff, so_far, 31);
    }
    if (lane == 0)
        of_warp[warp] = carry;
    __syncthreads(); // below, a warp reads the totals of the others
    float before = 0;
    for (int i = 0; i < warp; i++)
        before += of_warp[i];
    for (int r = 0; r < ROWS; r++)
        prefix[start + 32 * r] = before + values[r];
    __syncthreads(); // below, a thread reads prefixes that others wrote
    for (int i = threadIdx.x; i < RESULTS && first + i < n; i += THREADS)
        out[first + i] = prefix[i + w] - prefix[i];
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_sum_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
