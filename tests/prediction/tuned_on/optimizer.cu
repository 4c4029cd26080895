// The small kernels of training a network: updates, dropout, quantizing and the loss.
#include "../program.cuh"

#include <cuda_fp16.h>

constexpr float STEP = 0.01f, BETA1 = 0.9f, BETA2 = 0.999f, EPSILON = 1e-8f;

struct larger {
    __device__ float operator()(float a, float b) const {
        return fmaxf(a, b);
    }
};

// Returns the new weight, and updates its two moments.
__host__ __device__ inline float adam_update(float weight, float gradient, float &m, float &v,
                                             int time) {
    m = BETA1 * m + (1 - BETA1) * gradient;
    v = BETA2 * v + (1 - BETA2) * gradient * gradient;
    return weight -
           STEP * (m / (1 - powf(BETA1, time))) / (sqrtf(v / (1 - powf(BETA2, time))) + EPSILON);
}

__host__ __device__ inline bool is_kept(unsigned i) {
    i = (i ^ (i >> 16)) * 0x7feb352du;
    i = (i ^ (i >> 15)) * 0x846ca68bu;
    return (i ^ (i >> 16)) % 10 != 0;
}

// A thread updates one weight by Adam.
__global__ void adam(float *out, const float *weights, const float *gradients, float *m, float *v,
                     int time) {
    const int i = thread_x();
    out[i] = adam_update(weights[i], gradients[i], m[i], v[i], time);
}

// A fixed grid updates the weights by Adam, four at a time.
__global__ void adam_wide(float4 *out, const float4 *weights, const float4 *gradients, float4 *ms,
                          float4 *vs, int time, int quads) {
    for (int i = thread_x(); i < quads; i += grid_threads()) {
        const float4 w = weights[i], g = gradients[i];
        float4 m = ms[i], v = vs[i];
        out[i] = {adam_update(w.x, g.x, m.x, v.x, time), adam_update(w.y, g.y, m.y, v.y, time),
                  adam_update(w.z, g.z, m.z, v.z, time), adam_update(w.w, g.w, m.w, v.w, time)};
        ms[i] = m;
        vs[i] = v;
    }
}

// A thread updates one weight with momentum, from a gradient in fp16.
__global__ void sgd_momentum(float *out, const float *weights, const __half *gradients,
                             float *velocity) {
    const int i = thread_x();
    velocity[i] = BETA1 * velocity[i] + __half2float(gradients[i]);
    out[i] = weights[i] - STEP * velocity[i];
}

// A fixed grid of blocks of 512 adds up the squares of the gradients, for clipping.
__global__ void squared_norm(double *out, const float *gradients, int n) {
    double sum = 0;
    for (int i = thread_x(); i < n; i += grid_threads())
        sum += gradients[i] * gradients[i];
    sum = reduce<512>(sum);
    if (threadIdx.x == 0)
        atomicAdd(out, sum);
}

// A thread keeps or drops one activation, and notes which in a byte.
__global__ void dropout(float *out, const float *in, uint8_t *mask) {
    const int i = thread_x();
    const bool keep = is_kept(i);
    mask[i] = keep;
    out[i] = keep ? in[i] / 0.9f : 0;
}

// A block of 256 scales one row to bytes by its largest magnitude.
__global__ void quantize_rows(int8_t *out, const float *in, float *scales, int width) {
    const int base = blockIdx.x * width;
    float most = 0;
    for (int j = threadIdx.x; j < width; j += 256)
        most = fmaxf(most, fabsf(in[base + j]));
    const float scale = reduce<256>(most, larger()) / 127;
    for (int j = threadIdx.x; j < width; j += 256)
        out[base + j] = rintf(in[base + j] / scale);
    if (threadIdx.x == 0)
        scales[blockIdx.x] = scale;
}

// A thread unpacks the eight 4-bit weights of one word. Groups of 128 share a scale.
__global__ void dequantize(float *out, const unsigned *packed, const float *scales) {
    const int i = thread_x();
    const unsigned word = packed[i];
    const float scale = scales[i / 16];
    for (int j = 0; j < 8; j++)
        out[8 * i + j] = ((int)(word >> 4 * j & 15) - 8) * scale;
}

// LANES threads find the cross-entropy of one row of logits.
template <int LANES>
__global__ void cross_entropy(float *out, const float *logits, const int *labels, int classes) {
    const int row = thread_x() / LANES, lane = threadIdx.x % LANES;
    const float *own = logits + row * classes;
    float most = -INFINITY, total = 0;
    for (int j = lane; j < classes; j += LANES)
        most = fmaxf(most, own[j]);
    most = reduce<LANES>(most, larger());
    for (int j = lane; j < classes; j += LANES)
        total += expf(own[j] - most);
    total = reduce<LANES>(total);
    if (lane == 0)
        out[row] = logf(total) + most - own[labels[row]];
}

// A thread makes the loss's gradient for one logit, from its probability.
__global__ void loss_gradient(float *out, const float *chances, const int *labels, int classes,
                              int rows) {
    const int i = thread_x();
    if (i < rows * classes)
        out[i] = (chances[i] - (i % classes == labels[i / classes])) / rows;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(12 << 20, 4096), width = sized(4096, 512), time = 10;
    const input<float> weights(n, random_real),
        gradients(n, [](int) { return random_real() - 0.5f; });
    const input<__half> halves(n, [&](int i) { return __float2half(gradients[i]); });
    const input<unsigned> packed(n / 8, [](int) { return random_bits(); });
    const input<int> labels(n / 16, [](int) { return random_bits() % 10; });
    const counters m(n * sizeof(float)), v(n * sizeof(float));
    const buffer mask(n), scales(n / width * sizeof(float));
    output out(n * sizeof(float));

    out.expect<float>(n, 1e-5, [&](int i) {
        float first = 0, second = 0;
        return adam_update(weights[i], gradients[i], first, second, time);
    });
    run(adam, cover(n, 256), out, weights, gradients, m, v, time);
    run(adam_wide, cover(sized(132 * 1024, 512), 512), out, weights, gradients, m, v, time, n / 4);
    out.expect<float>(n, 1e-5, [&](int i) { return weights[i] - STEP * gradients[i]; });
    run(sgd_momentum, cover(n, 1024), out, weights, halves, m);
    out.expect<double>(1, 1e-6, [&](int) {
        double sum = 0;
        for (const float g : gradients.host)
            sum += g * g;
        return sum;
    });
    run(squared_norm, cover(sized(128 * 512, 1024), 512), out, gradients, n);
    out.expect<float>(n, 1e-6, [&](int i) { return is_kept(i) ? weights[i] / 0.9 : 0; });
    run(dropout, cover(n, 256), out, weights, mask);
    out.expect<int8_t>(n, 0, [&](int i) {
        float most = 0;
        for (int j = 0; j < width; j++)
            most = fmaxf(most, fabsf(gradients[i / width * width + j]));
        return rintf(gradients[i] / (most / 127));
    });
    run(quantize_rows, cover(n / width * 256, 256), out, gradients, scales, width);
    out.expect<float>(n, 1e-6, [&](int i) {
        return ((int)(packed[i / 8] >> i % 8 * 4 & 15) - 8) * weights[i / 128];
    });
    run(dequantize, cover(n / 8, 256), out, packed, weights);
    const auto expect_losses = [&](int rows, int classes) {
        out.expect<float>(rows, 1e-5, [&, classes](int i) {
            double total = 0;
            for (int j = 0; j < classes; j++)
                total += exp(weights[i * classes + j]);
            return log(total) - weights[i * classes + labels[i]];
        });
    };
    const int rows = n / 1024, vocabulary = sized(32000, 2000), tokens = n / vocabulary;
    expect_losses(n / 16, 10);
    run(cross_entropy<1>, cover(n / 16, 128), out, weights, labels, 10);
    expect_losses(rows, 1000);
    run(cross_entropy<32>, cover(rows * 32, 128), out, weights, labels, 1000);
    expect_losses(tokens, vocabulary);
    run(cross_entropy<1024>, cover(tokens * 1024, 1024), out, weights, labels, vocabulary);
    out.expect<float>(rows * 1000, 1e-6,
                      [&](int i) { return (weights[i] - (i % 1000 == labels[i / 1000])) / rows; });
    run(loss_gradient, cover(rows * 1000, 256), out, weights, labels, 1000, rows);
}
