// One launch stores the products of the first slice of k. In a second, the blocks of all the other
// slices add theirs with atomics, so c is never cleared.
constexpr int TILE = 16, SLICE = 48;

// A block owns one slice of k for one tile of c, and a thread one element of that tile.
template <bool IS_FIRST>
__global__ void slice_kernel(float *c, const float *a, const float *b, int m, int n, int k) {
    const int across = (n - 1) / TILE + 1;
    const int row = blockIdx.x / across * TILE + threadIdx.y;
    const int col = blockIdx.x % across * TILE + threadIdx.x;
    if (row >= m || col >= n)
        return;
    const int first = IS_FIRST ? 0 : (blockIdx.y + 1) * SLICE;
    float total = 0;
    for (int i = first; i < min(first + SLICE, k); i++)
        total += a[(size_t)row * k + i] * b[(size_t)i * n + col];
    if (IS_FIRST)
        c[(size_t)row * n + col] = total;
    else
        atomicAdd(&c[(size_t)row * n + col], total);
}

extern "C" void sgemm(float *c, const float *a, const float *b, int m, int n, int k) {
    const int tiles = ((m - 1) / TILE + 1) * ((n - 1) / TILE + 1);
    const dim3 block(TILE, TILE);
    slice_kernel<true><<<tiles, block>>>(c, a, b, m, n, k);
    if (k > SLICE)
        slice_kernel<false><<<dim3(tiles, (k - 1) / SLICE), block>>>(c, a, b, m, n, k);
}
