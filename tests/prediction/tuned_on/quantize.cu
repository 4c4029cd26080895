// Quantizing, packing and unpacking a matrix of weights in (-1, 1), whose width is a multiple of
// 1024.
#include <cuda_fp16.h>

#include "../program.cuh"

struct larger {
    __device__ float operator()(float a, float b) const {
        return fmaxf(a, b);
    }
};

// Returns the level of x, where `most` has level 127.
__host__ __device__ inline int level(float x, float most) {
    return (int)rintf(x * (127 / most));
}

__host__ __device__ inline float largest(const float *from, int count) {
    float most = 0;
    for (int i = 0; i < count; i++)
        most = fmaxf(most, fabsf(from[i]));
    return most;
}

__host__ __device__ inline int nearest(const float *codebook, int entries, float x) {
    int best = 0;
    for (int i = 1; i < entries; i++)
        if (fabsf(codebook[i] - x) < fabsf(codebook[best] - x))
            best = i;
    return best;
}

// A thread quantizes one weight, with one scale for the whole matrix.
__global__ void per_tensor(int8_t *out, const float *in, float most) {
    out[thread_x()] = level(in[thread_x()], most);
}

// A thread quantizes four weights, and stores them as one word.
__global__ void per_tensor_wide(char4 *out, const float4 *in, float most) {
    const float4 x = in[thread_x()];
    out[thread_x()] =
        make_char4(level(x.x, most), level(x.y, most), level(x.z, most), level(x.w, most));
}

// A thread finds the scale of one group of neighbours, and then quantizes the group.
__global__ void group_by_thread(int8_t *out, const float *in, int group) {
    const int first = thread_x() * group;
    const float most = largest(in + first, group);
    for (int i = first; i < first + group; i++)
        out[i] = level(in[i], most);
}

// A warp owns one group of 32, and a lane one weight.
__global__ void group_by_warp(int8_t *out, const float *in) {
    const float x = in[thread_x()];
    out[thread_x()] = level(x, reduce<32>(fabsf(x), larger()));
}

// A block of 256 owns one row, which it reads twice.
__global__ void row_by_block(int8_t *out, const float *in, int width) {
    const int first = blockIdx.x * width;
    float most = 0;
    for (int i = threadIdx.x; i < width; i += 256)
        most = fmaxf(most, fabsf(in[first + i]));
    most = reduce<256>(most, larger());
    for (int i = threadIdx.x; i < width; i += 256)
        out[first + i] = level(in[first + i], most);
}

// A thread packs the codes of two weights into a byte, after a search of the codebook for each.
__global__ void to_codes(uint8_t *out, const float2 *in, const float *codebook, int entries) {
    const float2 x = in[thread_x()];
    out[thread_x()] = nearest(codebook, entries, x.x) | nearest(codebook, entries, x.y) << 4;
}

// A thread owns one weight, and sets its sign bit with an atomic.
__global__ void signs_by_atomic(unsigned *out, const float *in) {
    if (in[thread_x()] < 0)
        atomicOr(&out[thread_x() / 32], 1u << thread_x() % 32);
}

// A warp owns 32 words of sign bits, and makes each with a ballot.
__global__ void signs_by_ballot(unsigned *out, const float *in) {
    const int lane = threadIdx.x % 32, first = thread_x() / 32 * 1024;
    unsigned own = 0;
    for (int word = 0; word < 32; word++) {
        const unsigned bits = __ballot_sync(ALL_LANES, in[first + 32 * word + lane] < 0);
        own = word == lane ? bits : own;
    }
    out[thread_x()] = own;
}

// A thread unpacks one weight of four bits to a half. Each 128 weights share a scale.
__global__ void unpack(__half *out, const unsigned *packed, const float *scales) {
    const int i = thread_x(), code = packed[i / 8] >> i % 8 * 4 & 15;
    out[i] = __float2half((code - 8) * scales[i / 128]);
}

// A thread unpacks the eight weights of one word, and stores them together.
__global__ void unpack_wide(uint4 *out, const unsigned *packed, const float *scales) {
    const unsigned word = packed[thread_x()];
    const float scale = scales[thread_x() / 16];
    __align__(16) __half halves[8];
    for (int j = 0; j < 8; j++)
        halves[j] = __float2half(((int)(word >> 4 * j & 15) - 8) * scale);
    out[thread_x()] = *(const uint4 *)halves;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int rows = sized(12288, 8), width = sized(4096, 1024), n = rows * width;
    const input<float> in(n, [](int) { return 2 * random_real() - 1; });
    const input<float> codebook(16, [](int i) { return sinf((i - 7.5f) / 5); });
    const input<unsigned> packed(n / 4, [](int) { return random_bits(); });
    const input<float> scales(n / 64, random_real);
    output out(n * sizeof(float));

    out.expect<int8_t>(n, 0, [&](int i) { return level(in[i], 1); });
    run(per_tensor, cover(n, 256), out, in, 1.0f);
    run(per_tensor_wide, cover(n / 4, 256), out, in, 1.0f);
    out.expect<int8_t>(n, 0, [&](int i) { return level(in[i], largest(&in[i / 32 * 32], 32)); });
    run(group_by_thread, cover(n / 32, 128), out, in, 32);
    run(group_by_warp, cover(n, 256), out, in);
    out.expect<int8_t>(n, 0,
                       [&](int i) { return level(in[i], largest(&in[i / width * width], width)); });
    run(row_by_block, {dim3(rows), dim3(256)}, out, in, width);
    out.expect<uint8_t>(n / 2, 0, [&](int i) {
        return nearest(&codebook[0], 16, in[2 * i]) + 16 * nearest(&codebook[0], 16, in[2 * i + 1]);
    });
    run(to_codes, cover(n / 2, 256), out, in, codebook, 16);
    out.expect<unsigned>(n / 32, 0, [&](int i) {
        unsigned bits = 0;
        for (int j = 0; j < 32; j++)
            bits |= (unsigned)(in[32 * i + j] < 0) << j;
        return bits;
    });
    run(signs_by_atomic, cover(n, 256), out, in);
    run(signs_by_ballot, cover(n / 32, 128), out, in);
    out.expect<__half>(2 * n, 1e-3, [&](int i) {
        return ((int)(packed[i / 8] >> i % 8 * 4 & 15) - 8) * scales[i / 128];
    });
    run(unpack, cover(2 * n, 512), out, packed, scales);
    run(unpack_wide, cover(n / 4, 256), out, packed, scales);
}
