// A block adds up chunks of its tile first, and builds each window from whole chunks and two ends.
// variant: THREADS=256 CHUNK=16
// variant: THREADS=256 CHUNK=4

#ifndef THREADS
#define THREADS 256
#endif
#ifndef CHUNK
#define CHUNK 16
#endif

// With FIX=1, the chunks become prefix sums, so a window's whole chunks take one subtraction.
#ifndef FIX
#define FIX 0
#endif

constexpr int RESULTS = 1024, CELLS = RESULTS + 256;

// A block owns RESULTS results, and a thread owns every THREADS-th of them.
__global__ void window_kernel(float *out, const float *in, int w, size_t n) {
    __shared__ float cells[CELLS], chunks[CELLS / CHUNK];
    const size_t first = (size_t)blockIdx.x * RESULTS;
    for (int i = threadIdx.x; i < CELLS; i += THREADS)
        cells[i] = first + i < n + w - 1 ? in[first + i] : 0.0f;
    __syncthreads(); // A chunk holds cells that other threads loaded.
    for (int i = threadIdx.x; i < CELLS / CHUNK; i += THREADS) {
        float total = 0;
        for (int j = 0; j < CHUNK; j++)
            total += cells[i * CHUNK + j];
        chunks[i] = total;
    }
    __syncthreads(); // A window holds chunks that other threads added up.
#if FIX == 1
    if (threadIdx.x < 32) {
        float carry = 0;
        for (int start = 0; start < CELLS / CHUNK; start += 32) {
            const int i = start + threadIdx.x;
            float so_far = i < CELLS / CHUNK ? chunks[i] : 0.0f;
            for (int gap = 1; gap < 32; gap *= 2) {
                const float earlier = __shfl_up_sync(0xffffffff, so_far, gap);
                if (threadIdx.x >= gap)
                    so_far += earlier;
            }
            so_far += carry;
            if (i < CELLS / CHUNK)
                chunks[i] = so_far;
            carry = __shfl_sync(0xffffffff, so_far, 31);
        }
    }
    __syncthreads(); // Every warp reads the first warp's prefix sums.
#endif
    for (int i = threadIdx.x; i < RESULTS && first + i < n; i += THREADS) {
        float total = 0;
        int j = i;
        for (; j < i + w && j % CHUNK != 0; j++)
            total += cells[j];
#if FIX == 1
        const int from = j / CHUNK, to = (i + w) / CHUNK;
        if (from < to) {
            total += chunks[to - 1] - (from > 0 ? chunks[from - 1] : 0.0f);
            j = to * CHUNK;
        }
#else
        for (; j + CHUNK <= i + w; j += CHUNK)
            total += chunks[j / CHUNK];
#endif
        for (; j < i + w; j++)
            total += cells[j];
        out[first + i] = total;
    }
}

extern "C" void window_sum(float *out, const float *in, int w, size_t n) {
    window_kernel<<<(n - 1) / RESULTS + 1, THREADS>>>(out, in, w, n);
}
