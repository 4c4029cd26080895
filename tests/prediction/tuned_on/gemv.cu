// y = a x and y = transpose(a) x, for a row-major matrix. The grid has just enough threads.
#include <cuda_fp16.h>

#include "../program.cuh"

// GROUP neighbouring threads share one row.
template <int GROUP, class T, class Sum>
__global__ void by_rows(float *y, const T *a, const float *x, int cols) {
    const int row = thread_x() / GROUP, lane = threadIdx.x % GROUP;
    Sum sum = 0;
    for (int i = lane; i < cols; i += GROUP)
        sum += (Sum)a[row * cols + i] * x[i];
    sum = reduce<GROUP>(sum);
    if (lane == 0)
        y[row] = sum;
}

// GROUP neighbouring threads share one row, and read it in float4s.
template <int GROUP>
__global__ void by_rows_wide(float *y, const float4 *a, const float4 *x, int cols) {
    const int row = thread_x() / GROUP, lane = threadIdx.x % GROUP;
    float sum = 0;
    for (int i = lane; i < cols / 4; i += GROUP) {
        const float4 p = a[row * (cols / 4) + i], q = x[i];
        sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
    }
    sum = reduce<GROUP>(sum);
    if (lane == 0)
        y[row] = sum;
}

// A warp adds up 32 products of one row, and adds that to y atomically.
__global__ void by_elements(float *y, const float *a, const float *x, int cols) {
    const float sum = reduce<32>(a[thread_x()] * x[thread_x() % cols]);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&y[thread_x() / cols], sum);
}

// A thread goes down one column, or with SPLIT down its share of one.
template <bool SPLIT>
__global__ void transposed(float *y, const float *a, const float *x, int rows, int cols) {
    const int share = rows / gridDim.y, first = blockIdx.y * share;
    float sum = 0;
    for (int row = first; row < first + share; row++)
        sum += a[row * cols + thread_x()] * x[row];
    if (SPLIT)
        atomicAdd(&y[thread_x()], sum);
    else
        y[thread_x()] = sum;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int rows = sized(4096, 64), cols = sized(8192, 256), n = rows * cols;
    // Multiples of 1/256 are exact in fp16, so both matrices hold the same values.
    const input<float> a(n, [](int) { return (random_bits() >> 24) / 256.0f; }),
        x(n / 16, random_real);
    std::vector<__half> as_half(256);
    for (int i = 0; i < 256; i++)
        as_half[i] = i / 256.0f;
    const input<__half> halves(n, [&](int i) { return as_half[(int)(a[i] * 256)]; });
    output out(n / 16 * sizeof(float));

    // Expects `count` dot products of x with runs of a, which start `apart` apart.
    const auto expect = [&](int count, int length, int apart, int stride = 1) {
        out.expect<float>(count, 1e-5, [&, length, apart, stride](int i) {
            double sum = 0;
            for (int j = 0; j < length; j++)
                sum += a[i * apart + j * stride] * x[j];
            return sum;
        });
    };
    expect(rows, cols, cols);
    run(by_rows<1, float, float>, cover(rows, 64), out, a, x, cols);
    run(by_rows<32, float, float>, cover(rows * 32, 128), out, a, x, cols);
    run(by_rows<256, float, double>, cover(rows * 256, 256), out, a, x, cols);
    run(by_rows<32, __half, float>, cover(rows * 32, 256), out, halves, x, cols);
    run(by_rows_wide<128>, cover(rows * 128, 128), out, a, x, cols);
    run(by_elements, cover(n, 256), out, a, x, cols);
    expect(rows / 8, cols, cols); // fits in L2
    run(by_rows<32, float, float>, cover(rows / 8 * 32, 64), out, a, x, cols);
    expect(n / 16, 16, 16); // tall
    run(by_rows<1, float, float>, cover(n / 16, 256), out, a, x, 16);
    run(by_rows_wide<4>, cover(n / 4, 256), out, a, x, 16);
    expect(32, n / 32, n / 32); // wide
    run(by_rows<1024, float, float>, cover(32 * 1024, 1024), out, a, x, n / 32);
    expect(cols, rows, 1, cols);
    run(transposed<false>, cover(cols, 128), out, a, x, rows, cols);
    run(transposed<true>, cover(dim3(cols, 32), dim3(256)), out, a, x, rows, cols);
}
