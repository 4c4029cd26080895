// 2D convolution with a K x K filter. The image is n x n, for n a multiple of 64, and its input has
// a margin.
#include "../program.cuh"

constexpr int MARGIN = 16, MOST_TAPS = 1024;

__constant__ float taps[MOST_TAPS];

// A thread makes one pixel, with the image and the filter in global memory and k known only at run
// time.
__global__ void any_size(float *out, const float *in, const float *filter, int k, int n) {
    const int x = thread_x(), y = thread_y();
    float sum = 0;
    for (int j = 0; j < k; j++)
        for (int i = 0; i < k; i++)
            sum += filter[j * k + i] * in[(y + j) * (n + MARGIN) + x + i];
    out[y * n + x] = sum;
}

// A thread makes one pixel, with a filter of WIDE x HIGH in constant memory.
template <int WIDE, int HIGH> __global__ void constant_filter(float *out, const float *in, int n) {
    const int x = thread_x(), y = thread_y();
    float sum = 0;
    for (int j = 0; j < HIGH; j++)
        for (int i = 0; i < WIDE; i++)
            sum += taps[j * WIDE + i] * in[(y + j) * (n + MARGIN) + x + i];
    out[y * n + x] = sum;
}

// A column picks one of FILTERS filters, so a warp reads several constant addresses at once.
template <int K, int FILTERS> __global__ void filter_bank(float *out, const float *in, int n) {
    const int x = thread_x(), y = thread_y();
    float sum = 0;
    for (int j = 0; j < K; j++)
        for (int i = 0; i < K; i++)
            sum += taps[(x % FILTERS * K + j) * K + i] * in[(y + j) * (n + MARGIN) + x + i];
    out[y * n + x] = sum;
}

// A block of WIDE x 8 stages a tile in shared memory, and a thread makes EACH pixels of one column.
template <int K, int WIDE, int EACH> __global__ void tiled(float *out, const float *in, int n) {
    __shared__ float tile[8 * EACH + K - 1][WIDE + K - 1];
    const int left = blockIdx.x * WIDE, top = blockIdx.y * 8 * EACH;
    for (int j = threadIdx.y; j < 8 * EACH + K - 1; j += 8)
        for (int i = threadIdx.x; i < WIDE + K - 1; i += WIDE)
            tile[j][i] = in[(top + j) * (n + MARGIN) + left + i];
    __syncthreads(); // below, a thread reads cells that others filled
    float sums[EACH] = {};
    for (int i = 0; i < K; i++)
        for (int j = 0; j < K; j++)
            for (int e = 0; e < EACH; e++)
                sums[e] += taps[j * K + i] * tile[threadIdx.y * EACH + e + j][threadIdx.x + i];
    for (int e = 0; e < EACH; e++)
        out[(top + threadIdx.y * EACH + e) * n + left + threadIdx.x] = sums[e];
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(5120, 64);
    const input<float> in((n + MARGIN) * (n + MARGIN), random_real), filter(MOST_TAPS, random_real);
    output out(n * n * sizeof(float));
    CHECK(cudaMemcpyToSymbol(taps, filter.host.data(), sizeof(taps)));

    const auto expect = [&](int wide, int high, int filters = 1) {
        out.expect<float>(n * n, 1e-5, [&, wide, high, filters](int pixel) {
            const int x = pixel % n, y = pixel / n;
            double sum = 0;
            for (int t = 0; t < wide * high; t++)
                sum += filter[x % filters * wide * high + t] *
                       in[(y + t / wide) * (n + MARGIN) + x + t % wide];
            return sum;
        });
    };
    const shape usual = cover(dim3(n, n), dim3(32, 8));
    expect(3, 3);
    run(any_size, cover(dim3(n, n), dim3(16, 16)), out, in, filter, 3, n);
    run(constant_filter<3, 3>, usual, out, in, n);
    run(tiled<3, 32, 1>, usual, out, in, n);
    expect(7, 7);
    run(constant_filter<7, 7>, cover(dim3(n, n), dim3(8, 8)), out, in, n);
    run(tiled<7, 16, 1>, cover(dim3(n, n), dim3(16, 8)), out, in, n);
    run(tiled<7, 64, 4>, cover(dim3(n, n / 4), dim3(64, 8)), out, in, n);
    expect(15, 15);
    run(any_size, usual, out, in, filter, 15, n);
    run(tiled<15, 32, 1>, usual, out, in, n);
    run(tiled<15, 32, 8>, cover(dim3(n, n / 8), dim3(32, 8)), out, in, n);
    expect(17, 1);
    run(constant_filter<17, 1>, cover(dim3(n, n), dim3(64, 2)), out, in, n);
    expect(1, 17);
    run(constant_filter<1, 17>, usual, out, in, n);
    expect(5, 5, 4);
    run(filter_bank<5, 4>, usual, out, in, n);
}
