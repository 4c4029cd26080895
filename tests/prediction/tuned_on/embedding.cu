// Token embeddings, their gradients and rotary positions. A row is a multiple of 128 wide.
#include "../program.cuh"

constexpr int HEAD = 64; // floats in an attention head, which are HEAD / 2 rotated pairs
constexpr int BAG = 16;  // tokens that are pooled together

__host__ __device__ inline float angle_of(int position, int pair) {
    return position * powf(10000.0f, -2.0f * pair / HEAD);
}

// A thread copies the whole row of one token.
__global__ void look_up_by_thread(float *out, const float *table, const int *tokens, int width) {
    const int t = thread_x();
    for (int j = 0; j < width; j++)
        out[t * width + j] = table[tokens[t] * width + j];
}

// A thread finds its token by division, and copies one float.
__global__ void look_up_by_element(float *out, const float *table, const int *tokens, int width) {
    const int i = thread_x();
    out[i] = table[tokens[i / width] * width + i % width];
}

// A warp copies the row of one token, as float4s.
__global__ void look_up_by_warp(float4 *out, const float4 *table, const int *tokens, int quads) {
    const int t = thread_x() / 32, token = tokens[t];
    for (int j = threadIdx.x % 32; j < quads; j += 32)
        out[t * quads + j] = table[token * quads + j];
}

// A block averages the rows of one bag, and a thread owns columns a block's width apart.
__global__ void pool_bags(float *out, const float *table, const int *tokens, int width) {
    for (int j = threadIdx.x; j < width; j += blockDim.x) {
        float total = 0;
        for (int i = 0; i < BAG; i++)
            total += table[tokens[blockIdx.x * BAG + i] * width + j];
        out[blockIdx.x * width + j] = total / BAG;
    }
}

// A block adds the gradient of one token to that token's row, with atomics.
__global__ void backward(float *out, const float *gradients, const int *tokens, int width) {
    for (int j = threadIdx.x; j < width; j += blockDim.x)
        atomicAdd(&out[tokens[blockIdx.x] * width + j], gradients[blockIdx.x * width + j]);
}

// A thread rotates one pair, and works out the angle in the precision of Real.
template <class Real> __global__ void rotary(float *out, const float *in, int width, int length) {
    const int i = 2 * thread_x();
    const Real angle = i / width % length * pow((Real)10000, -(Real)(i % HEAD) / HEAD);
    const float c = cos(angle), s = sin(angle), x = in[i], y = in[i + 1];
    out[i] = x * c - y * s;
    out[i + 1] = x * s + y * c;
}

// A block owns one token, and a thread two pairs, whose cosines and sines come from a table.
__global__ void rotary_by_table(float4 *out, const float4 *in, const float4 *turns, int length) {
    const float4 x = in[thread_x()],
                 t = turns[blockIdx.x % length * (HEAD / 4) + threadIdx.x % (HEAD / 4)];
    out[thread_x()] = {x.x * t.x - x.y * t.y, x.x * t.y + x.y * t.x, x.z * t.z - x.w * t.w,
                       x.z * t.w + x.w * t.z};
}

// A warp owns one token. A lane works out one angle, and rotates that pair of every head.
__global__ void rotary_all_heads(float2 *out, const float2 *in, int heads, int length) {
    const int t = thread_x() / 32, pair = threadIdx.x % 32;
    float s, c;
    sincosf(angle_of(t % length, pair), &s, &c);
    for (int head = 0; head < heads; head++) {
        const int i = (t * heads + head) * (HEAD / 2) + pair;
        const float2 p = in[i];
        out[i] = {p.x * c - p.y * s, p.x * s + p.y * c};
    }
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int count = sized(49152, 64), words = sized(32000, 20), width = sized(768, 128);
    const int length = sized(2048, 16), n = count * width;
    const input<float> table(words * width, random_real), rows(n, random_real);
    const input<int> tokens(2 * count, [&](int) { return random_bits() % words; });
    const input<float> turns(length * HEAD, [](int i) {
        const float angle = angle_of(i / HEAD, i % HEAD / 2);
        return i % 2 ? sinf(angle) : cosf(angle);
    });
    output out(n * sizeof(float));

    out.expect<float>(n, 0, [&](int i) { return table[tokens[i / width] * width + i % width]; });
    run(look_up_by_thread, cover(count, 64), out, table, tokens, width);
    run(look_up_by_element, cover(n, 256), out, table, tokens, width);
    run(look_up_by_warp, cover(32 * count, 256), out, table, tokens, width / 4);
    out.expect<float>(2 * n / BAG, 1e-5, [&](int i) {
        double total = 0;
        for (int j = 0; j < BAG; j++)
            total += table[tokens[i / width * BAG + j] * width + i % width];
        return total / BAG;
    });
    run(pool_bags, {dim3(2 * count / BAG), dim3(128)}, out, table, tokens, width);
    out.expect<float>(words * width, 1e-5, [&](int i) {
        double total = 0;
        for (int t = 0; t < count; t++)
            total += tokens[t] == i / width ? rows[t * width + i % width] : 0;
        return total;
    });
    run(backward, {dim3(count), dim3(256)}, out, rows, tokens, width);
    out.expect<float>(n, 1e-4, [&](int i) {
        const double angle = angle_of(i / width % length, i % HEAD / 2);
        return rows[i] * cos(angle) + rows[i ^ 1] * (i % 2 ? sin(angle) : -sin(angle));
    });
    run(rotary<double>, cover(n / 2, 256), out, rows, width, length);
    run(rotary<float>, cover(n / 2, 256), out, rows, width, length);
    run(rotary_by_table, {dim3(count), dim3(width / 4)}, out, rows, turns, length);
    run(rotary_all_heads, cover(32 * count, 128), out, rows, width / HEAD, length);
}
