// Layout changes of a tensor of images x CHANNELS x side x side, whose side is a multiple of 8.
#include "../program.cuh"

constexpr int CHANNELS = 64;

// Returns element i of the planes with `pad` zeros on every edge.
__host__ __device__ inline float padded(const float *in, int side, int pad, int i) {
    const int wide = side + 2 * pad, x = i % wide - pad, y = i / wide % wide - pad;
    const bool is_inside = x >= 0 && x < side && y >= 0 && y < side;
    return is_inside ? in[(i / wide / wide * side + y) * side + x] : 0;
}

// Returns where element i comes from, when four planes merge into one of twice the side.
__host__ __device__ inline int shuffle_source(int side, int i) {
    const int x = i % (2 * side), y = i / (2 * side) % (2 * side), plane = i / (4 * side * side);
    return ((4 * plane + y % 2 * 2 + x % 2) * side + y / 2) * side + x / 2;
}

// A thread owns one input element, and scatters it to its place in channels-last order.
__global__ void channels_last_scatter(float *out, const float *in, int area) {
    const int i = thread_x();
    out[(i / area / CHANNELS * area + i % area) * CHANNELS + i / area % CHANNELS] = in[i];
}

// A thread owns one output element, and finds its source with 64-bit sizes and strides.
__global__ void permute(float *out, const float *in, const int64_t *sizes, const int64_t *strides,
                        int rank) {
    int64_t rest = thread_x(), from = 0;
    for (int d = rank - 1; d >= 0; d--) {
        from += rest % sizes[d] * strides[d];
        rest /= sizes[d];
    }
    out[thread_x()] = in[from];
}

// A block of 256 owns every channel of 32 pixels.
__global__ void channels_last_tiled(float *out, const float *in, int area) {
    __shared__ float tile[CHANNELS][33];
    const int first = 32 * blockIdx.x;
    for (int c = threadIdx.x / 32; c < CHANNELS; c += 8)
        tile[c][threadIdx.x % 32] =
            in[(blockIdx.y * CHANNELS + c) * area + first + threadIdx.x % 32];
    __syncthreads(); // Below, a thread reads cells that others filled.
    for (int i = threadIdx.x; i < 32 * CHANNELS; i += 256)
        out[(blockIdx.y * area + first) * CHANNELS + i] = tile[i % CHANNELS][i / CHANNELS];
}

// A thread owns one element of the rows of a and b joined end to end.
template <class T>
__global__ void concatenate(T *out, const T *a, const T *b, int a_width, int b_width) {
    const int row = thread_x() / (a_width + b_width), x = thread_x() % (a_width + b_width);
    out[thread_x()] = x < a_width ? a[row * a_width + x] : b[row * b_width + x - a_width];
}

// A thread owns one element of the padded tensor.
__global__ void zero_pad(float *out, const float *in, int side, int pad, int n) {
    if (thread_x() < n)
        out[thread_x()] = padded(in, side, pad, thread_x());
}

// A block owns one padded plane, and a warp owns one row at a time.
__global__ void zero_pad_rows(float *out, const float *in, int side, int pad) {
    const int wide = side + 2 * pad;
    for (int y = threadIdx.y; y < wide; y += blockDim.y)
        for (int x = threadIdx.x; x < wide; x += 32) {
            const bool is_inside = min(x, y) >= pad && max(x, y) < side + pad;
            out[(blockIdx.x * wide + y) * wide + x] =
                is_inside ? in[(blockIdx.x * side + y - pad) * side + x - pad] : 0;
        }
}

// A thread owns one output element.
__global__ void pixel_shuffle(float *out, const float *in, int side) {
    out[thread_x()] = in[shuffle_source(side, thread_x())];
}

// A thread owns one record, and deals its fields out to separate arrays.
__global__ void split_records(float *out, const float *in, int fields, int records) {
    for (int f = 0; f < fields; f++)
        out[f * records + thread_x()] = in[thread_x() * fields + f];
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int images = sized(48, 1), side = sized(112, 8), area = side * side;
    const int planes = images * CHANNELS, n = planes * area;
    const int padded_n = planes * (side + 6) * (side + 6);
    const input<float> in(n, random_real), other(n / 4, random_real);
    const int size_list[] = {images, side, side, CHANNELS};
    const int stride_list[] = {CHANNELS * area, side, 1, area};
    const input<int64_t> sizes(4, [&](int d) { return size_list[d]; });
    const input<int64_t> strides(4, [&](int d) { return stride_list[d]; });
    output out((n + padded_n) * sizeof(float));

    out.expect<float>(n, 0, [&](int i) {
        return in[(i / CHANNELS / area * CHANNELS + i % CHANNELS) * area + i / CHANNELS % area];
    });
    run(channels_last_scatter, cover(n, 256), out, in, area);
    run(permute, cover(n, 256), out, in, sizes, strides, 4);
    run(channels_last_tiled, {dim3(area / 32, images), 256}, out, in, area);
    out.expect<float>(n / 4 * 5, 0, [&](int i) {
        return i % 320 < 256 ? in[i / 320 * 256 + i % 320] : other[i / 320 * 64 + i % 320 - 256];
    });
    run(concatenate<float>, cover(n / 4 * 5, 256), out, in, other, 256, 64);
    run(concatenate<float4>, cover(n / 16 * 5, 128), out, in, other, 64, 16);
    out.expect<float>(padded_n, 0, [&](int i) { return padded(in.host.data(), side, 3, i); });
    run(zero_pad, cover(padded_n, 256), out, in, side, 3, padded_n);
    run(zero_pad_rows, {dim3(planes), dim3(32, 8)}, out, in, side, 3);
    out.expect<float>(n, 0, [&](int i) { return in[shuffle_source(side, i)]; });
    run(pixel_shuffle, cover(n, 512), out, in, side);
    out.expect<float>(n, 0, [&](int i) { return in[i % (n / 8) * 8 + i / (n / 8)]; });
    run(split_records, cover(n / 8, 256), out, in, 8, n / 8);
}
