// The sum as the last value of a scan with decoupled look-back. A block publishes its own total,
// adds those of earlier blocks until it meets a finished prefix, and then publishes its own prefix.
constexpr int THREADS = 256, EACH = 128, MOST_TILES = 1 << 17; // enough for 2^32 elements
enum { NOTHING, HAS_TOTAL, HAS_PREFIX };

struct scan_state {
    int next_tile;
    int status[MOST_TILES];
};

__device__ scan_state state;
__device__ float totals[MOST_TILES], prefixes[MOST_TILES];

// Returns the total of the block's values to thread 0. All threads have to call it.
__device__ float block_sum(float value) {
    __shared__ float of_warp[THREADS / 32];
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = value;
    __syncthreads(); // below, thread 0 reads what the other warps wrote
    if (threadIdx.x == 0)
        for (int warp = 1; warp < THREADS / 32; warp++)
            value += of_warp[warp];
    return value;
}

__device__ void publish(float *values, int tile, float value, int status) {
    values[tile] = value;
    __threadfence(); // the value is visible before its status is
    *(volatile int *)&state.status[tile] = status;
}

// Returns the sum of the tiles before this one.
__device__ float look_back(int tile) {
    float before = 0;
    for (int earlier = tile - 1; earlier >= 0; earlier--) {
        int status = NOTHING;
        while (status == NOTHING)
            status = *(volatile int *)&state.status[earlier];
        __threadfence(); // the value is read only after its status
        if (status == HAS_PREFIX)
            return before + prefixes[earlier];
        before += totals[earlier];
    }
    return before;
}

// A block owns one tile. Tiles are handed out as blocks start, so a block waits only for blocks
// that are already running.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = atomicAdd(&state.next_tile, 1);
    __syncthreads(); // below, every thread reads tile
    float total = 0;
    for (int j = 0; j < EACH; j++) {
        const size_t i = ((size_t)tile * EACH + j) * THREADS + threadIdx.x;
        total += i < n ? in[i] : 0;
    }
    total = block_sum(total);
    if (threadIdx.x != 0)
        return;
    publish(totals, tile, total, HAS_TOTAL);
    const float prefix = look_back(tile) + total;
    publish(prefixes, tile, prefix, HAS_PREFIX);
    if (tile == gridDim.x - 1)
        *out = prefix;
}

extern "C" void sum(float *out, const float *in, size_t n) {
    const size_t tiles = (n - 1) / (THREADS * EACH) + 1;
    void *address = nullptr;
    cudaGetSymbolAddress(&address, state);
    cudaMemsetAsync(address, 0, (1 + tiles) * sizeof(int));
    sum_kernel<<<tiles, THREADS>>>(out, in, n);
}
