// Layer normalisation of each row of a matrix, and its relatives. GROUP threads share a row, and
// the grid has just enough of them.
#include <cuda_fp16.h>

#include "../program.cuh"

constexpr float EPSILON = 1e-5f;

// A group reads its row three times, and keeps its sums in the type Sum.
template <int GROUP, class T, class Sum>
__global__ void three_passes(T *out, const T *in, const float *gain, int cols) {
    const int start = thread_x() / GROUP * cols, lane = threadIdx.x % GROUP;
    Sum sum = 0, squares = 0;
    for (int i = lane; i < cols; i += GROUP)
        sum += (float)in[start + i];
    const Sum mean = reduce<GROUP>(sum) / cols;
    for (int i = lane; i < cols; i += GROUP) {
        const Sum difference = (float)in[start + i] - mean;
        squares += difference * difference;
    }
    const Sum deviation = sqrt(reduce<GROUP>(squares) / cols + EPSILON);
    for (int i = lane; i < cols; i += GROUP)
        out[start + i] = (float)(((float)in[start + i] - mean) / deviation * gain[i]);
}

// A group updates means by Welford's rule, which costs a division for each element.
template <int GROUP>
__global__ void welford(float *out, const float *in, const float *gain, int cols) {
    const int start = thread_x() / GROUP * cols, lane = threadIdx.x % GROUP;
    float count = 0, own_mean = 0, squares = 0;
    for (int i = lane; i < cols; i += GROUP) {
        const float value = in[start + i], step = value - own_mean;
        count += 1;
        own_mean += step / count;
        squares += step * (value - own_mean);
    }
    const float mean = reduce<GROUP>(own_mean * count) / cols;
    squares += count * (own_mean - mean) * (own_mean - mean);
    const float scale = rsqrtf(reduce<GROUP>(squares) / cols + EPSILON);
    for (int i = lane; i < cols; i += GROUP)
        out[start + i] = (in[start + i] - mean) * scale * gain[i];
}

// A group keeps its row in registers, as EACH float4s a thread.
template <int GROUP, int EACH>
__global__ void in_registers(float4 *out, const float4 *in, const float4 *gain) {
    const int start = thread_x() / GROUP * GROUP * EACH, lane = threadIdx.x % GROUP;
    float4 values[EACH];
    float sum = 0, squares = 0;
    for (int e = 0; e < EACH; e++) {
        const float4 v = in[start + e * GROUP + lane];
        sum += v.x + v.y + v.z + v.w;
        squares += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
        values[e] = v;
    }
    const float mean = reduce<GROUP>(sum) / (4 * GROUP * EACH);
    const float scale = rsqrtf(reduce<GROUP>(squares) / (4 * GROUP * EACH) - mean * mean + EPSILON);
    for (int e = 0; e < EACH; e++) {
        const float4 v = values[e], g = gain[e * GROUP + lane];
        out[start + e * GROUP + lane] =
            make_float4((v.x - mean) * scale * g.x, (v.y - mean) * scale * g.y,
                        (v.z - mean) * scale * g.z, (v.w - mean) * scale * g.w);
    }
}

// A thread adds up ROWS values of one column for the bias's gradient, and ends with an atomic.
template <int ROWS> __global__ void bias_gradient(float *out, const float *in, int cols) {
    float sum = 0;
    for (int row = 0; row < ROWS; row++)
        sum += in[(blockIdx.y * ROWS + row) * cols + thread_x()];
    atomicAdd(&out[thread_x()], sum);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(3 << 23, 3 << 14);
    // Multiples of 1/256 are exact in fp16, so both inputs hold the same values.
    const input<float> in(n, [](int) { return (random_bits() >> 24) / 256.0f; }),
        gain(4096, random_real);
    std::vector<__half> as_half(256);
    for (int i = 0; i < 256; i++)
        as_half[i] = i / 256.0f;
    const input<__half> halves(n, [&](int i) { return as_half[(int)(in[i] * 256)]; });
    output out(n * sizeof(float));

    const auto normalised = [&](int cols) {
        return [&, cols, mean = 0.0, square = 0.0](int i) mutable {
            if (i % cols == 0) {
                mean = square = 0;
                for (int j = i; j < i + cols; j++) {
                    mean += (double)in[j] / cols;
                    square += (double)in[j] * in[j] / cols;
                }
            }
            return (in[i] - mean) / sqrt(square - mean * mean + EPSILON) * gain[i % cols];
        };
    };
    out.expect<float>(n, 1e-4, normalised(64));
    run(three_passes<1, float, float>, cover(n / 64, 128), out, in, gain, 64);
    run(three_passes<64, float, float>, cover(n, 64), out, in, gain, 64);
    run(in_registers<16, 1>, cover(n / 4, 256), out, in, gain);

    const int rows = n / 768;
    out.expect<float>(n, 1e-4, normalised(768));
    run(three_passes<32, float, float>, cover(rows * 32, 128), out, in, gain, 768);
    run(three_passes<256, float, double>, cover(rows * 256, 256), out, in, gain, 768);
    run(welford<1>, cover(rows, 64), out, in, gain, 768);
    run(in_registers<32, 6>, cover(rows * 32, 128), out, in, gain);
    out.expect<__half>(n, 1e-3, normalised(768));
    run(three_passes<128, __half, float>, cover(rows * 128, 128), out, halves, gain, 768);

    out.expect<float>(n, 1e-4, normalised(4096));
    run(welford<512>, cover(n / 4096 * 512, 512), out, in, gain, 4096);
    run(in_registers<1024, 1>, cover(n / 4, 1024), out, in, gain);

    out.expect<float>(768, 1e-5, [&](int col) {
        double sum = 0;
        for (int row = 0; row < rows; row++)
            sum += in[row * 768 + col];
        return sum;
    });
    run(bias_gradient<1>, cover(dim3(768, rows), dim3(256)), out, in, 768);
    run(bias_gradient<64>, cover(dim3(768, rows / 64), dim3(128)), out, in, 768);
}
