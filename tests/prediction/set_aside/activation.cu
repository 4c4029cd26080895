// Activations and their backward passes, on rows whose width is a multiple of 4.
#include "../program.cuh"

#include <cuda_bf16.h>

__host__ __device__ inline float sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

// Returns the derivative of the tanh form of GELU.
__host__ __device__ inline float gelu_slope(float x) {
    const float t = tanhf(0.7978846f * (x + 0.044715f * x * x * x));
    return 0.5f * (1 + t) + 0.5f * x * (1 - t * t) * 0.7978846f * (1 + 0.134145f * x * x);
}

// A thread owns one element, and reads its gradient only where the input was positive.
__global__ void relu_backward(float *out, const float *x, const float *dy, int n) {
    const int i = thread_x();
    if (i < n)
        out[i] = x[i] > 0 ? dy[i] : 0;
}

// A thread owns one element. Its constants are doubles, as they often are by accident.
__global__ void mish_double(float *out, const float *x, int n) {
    const int i = thread_x();
    if (i < n)
        out[i] = x[i] * tanh(log(1.0 + exp(1.0 * x[i])));
}

// A thread owns one element in every grid's width, and needs one fast exponential for each.
__global__ void mish_fast(float *out, const float *x, int n) {
    for (int i = thread_x(); i < n; i += grid_threads()) {
        const float e = __expf(x[i]), top = e * (e + 2);
        out[i] = x[i] * __fdividef(top, top + 2);
    }
}

// A thread owns one element.
__global__ void gelu_backward(float *out, const float *x, const float *dy, int n) {
    const int i = thread_x();
    if (i < n)
        out[i] = dy[i] * gelu_slope(x[i]);
}

// A thread owns four neighbouring elements.
__global__ void gelu_backward_wide(float4 *out, const float4 *x, const float4 *dy) {
    const float4 a = x[thread_x()], g = dy[thread_x()];
    out[thread_x()] = {g.x * gelu_slope(a.x), g.y * gelu_slope(a.y), g.z * gelu_slope(a.z),
                       g.w * gelu_slope(a.w)};
}

// A thread owns two neighbouring bf16 inputs, and writes their gradients as floats.
__global__ void gelu_backward_bf16(float2 *out, const __nv_bfloat162 *x, const float2 *dy) {
    const float2 a = __bfloat1622float2(x[thread_x()]), g = dy[thread_x()];
    out[thread_x()] = {g.x * gelu_slope(a.x), g.y * gelu_slope(a.y)};
}

// A thread owns one row, whose first half gates its second half.
__global__ void swiglu_by_thread(float *out, const float *x, int half) {
    const float *row = x + thread_x() * 2 * half;
    for (int j = 0; j < half; j++)
        out[thread_x() * half + j] = row[j] * sigmoid(row[j]) * row[half + j];
}

// A block owns one row, whose first half gates its second half.
__global__ void swiglu_by_block(float *out, const float *x, int half) {
    const float *row = x + blockIdx.x * 2 * half;
    for (int j = threadIdx.x; j < half; j += blockDim.x)
        out[blockIdx.x * half + j] = row[j] * sigmoid(row[j]) * row[half + j];
}

// A block of 256 owns one row, and sums the gradient of that row's PReLU slope.
__global__ void prelu_slope_gradient(float *out, const float *x, const float *dy, int width) {
    float sum = 0;
    for (int j = threadIdx.x; j < width; j += 256)
        sum += fminf(x[blockIdx.x * width + j], 0) * dy[blockIdx.x * width + j];
    sum = reduce<256>(sum);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int rows = sized(8192, 64), width = sized(4096, 32), n = rows * width, half = width / 2;
    const input<float> x(n, [](int) { return 8 * random_real() - 4; }), dy(n, random_real);
    // A bf16 is the top half of a float.
    const input<uint16_t> short_x(n, [&](int i) {
        uint32_t bits;
        memcpy(&bits, &x[i], sizeof bits);
        return bits >> 16;
    });
    output out(n * sizeof(float));

    out.expect<float>(n, 0, [&](int i) { return x[i] > 0 ? dy[i] : 0; });
    run(relu_backward, cover(n, 256), out, x, dy, n);
    out.expect<float>(n, 1e-4, [&](int i) { return x[i] * tanh(log1p(exp(x[i]))); });
    run(mish_double, cover(n, 256), out, x, n);
    run(mish_fast, {dim3(sized(2048, 2)), 256}, out, x, n);
    out.expect<float>(n, 1e-4, [&](int i) { return dy[i] * gelu_slope(x[i]); });
    run(gelu_backward, cover(n, 1024), out, x, dy, n);
    run(gelu_backward_wide, cover(n / 4, 128), out, x, dy);
    out.expect<float>(n, 1e-2, [&](int i) { return dy[i] * gelu_slope(x[i]); });
    run(gelu_backward_bf16, cover(n / 2, 256), out, short_x, dy);
    out.expect<float>(n / 2, 1e-4, [&](int i) {
        const int at = i / half * width + i % half;
        return x[at] * sigmoid(x[at]) * x[at + half];
    });
    run(swiglu_by_thread, cover(rows, 64), out, x, half);
    run(swiglu_by_block, {dim3(rows), 256}, out, x, half);
    out.expect<float>(rows, 1e-4, [&](int i) {
        double sum = 0;
        for (int j = i * width; j < (i + 1) * width; j++)
            sum += fminf(x[j], 0) * dy[j];
        return sum;
    });
    run(prelu_slope_gradient, {dim3(rows), 256}, out, x, dy, width);
}
