// Pooling, resizing and blurring of square planes, whose side is a multiple of 32.
#include "../program.cuh"

// Returns a pixel of a plane, or the nearest one on its edge.
template <class T> __host__ __device__ T pixel(const T *in, int side, int plane, int y, int x) {
    return in[(plane * side + min(max(y, 0), side - 1)) * side + min(max(x, 0), side - 1)];
}

__host__ __device__ inline float window_max(const float *in, int side, int plane, int top, int left,
                                            int width) {
    float most = -INFINITY;
    for (int y = 0; y < width; y++)
        for (int x = 0; x < width; x++)
            most = fmaxf(most, pixel(in, side, plane, top + y, left + x));
    return most;
}

__host__ __device__ inline float bilinear(const float *in, int side, int plane, float y, float x) {
    const int top = floorf(y), left = floorf(x);
    const float down = y - top, right = x - left;
    const float upper = pixel(in, side, plane, top, left) * (1 - right) +
                        pixel(in, side, plane, top, left + 1) * right;
    const float lower = pixel(in, side, plane, top + 1, left) * (1 - right) +
                        pixel(in, side, plane, top + 1, left + 1) * right;
    return upper * (1 - down) + lower * down;
}

// A thread finds its place by division, and takes the maximum of a window of any width and stride.
__global__ void max_pool(float *out, const float *in, int side, int width, int stride) {
    const int i = thread_x(), small = side / stride;
    out[i] = window_max(in, side, i / small / small, i / small % small * stride, i % small * stride,
                        width);
}

// A thread makes two maxima of 2 x 2 from two float4s.
__global__ void max_pool_wide(float2 *out, const float4 *in, int quads) {
    const float4 a = in[2 * thread_y() * quads + thread_x()],
                 b = in[(2 * thread_y() + 1) * quads + thread_x()];
    out[thread_y() * quads + thread_x()] = {fmaxf(fmaxf(a.x, a.y), fmaxf(b.x, b.y)),
                                            fmaxf(fmaxf(a.z, a.w), fmaxf(b.z, b.w))};
}

// A thread averages 2 x 2 pixels of one channel, where the channels of a pixel are neighbours.
__global__ void average_channels_last(float *out, const float *in, int side, int channels) {
    const int i = thread_x(), x = i / channels % (side / 2), y = i / channels / (side / 2);
    const float *from = in + (2 * y * side + 2 * x) * channels + i % channels;
    out[i] = (from[0] + from[channels] + from[side * channels] + from[(side + 1) * channels]) / 4;
}

// A warp averages one small feature map.
__global__ void global_average(float *out, const float *in, int area) {
    const int map = thread_x() / 32;
    float sum = 0;
    for (int i = threadIdx.x % 32; i < area; i += 32)
        sum += in[map * area + i];
    sum = reduce<32>(sum);
    if (threadIdx.x % 32 == 0)
        out[map] = sum / area;
}

// A thread makes one pixel of a resized plane from its four nearest.
__global__ void resize(float *out, const float *in, int side, int wanted) {
    const int x = thread_x(), y = thread_y();
    const float scale = (float)side / wanted;
    if (x < wanted && y < wanted)
        out[(blockIdx.z * wanted + y) * wanted + x] =
            bilinear(in, side, blockIdx.z, (y + 0.5f) * scale - 0.5f, (x + 0.5f) * scale - 0.5f);
}

// A thread averages the square of bytes around its pixel, from global memory.
__global__ void box_blur(uint8_t *out, const uint8_t *in, int side, int radius) {
    int sum = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            sum += pixel(in, side, blockIdx.z, thread_y() + y, thread_x() + x);
    out[(blockIdx.z * side + thread_y()) * side + thread_x()] =
        sum / ((2 * radius + 1) * (2 * radius + 1));
}

// A block of 32 x 8 blurs a shared tile of 32 x 32 along its rows, and then down its columns.
template <int RADIUS> __global__ void box_blur_tiled(uint8_t *out, const uint8_t *in, int side) {
    constexpr int SPAN = 32 + 2 * RADIUS, WIDTH = 2 * RADIUS + 1;
    __shared__ int tile[SPAN][SPAN], rows[SPAN][32];
    const int x = threadIdx.x, top = 32 * blockIdx.y, left = 32 * blockIdx.x;
    for (int i = 32 * threadIdx.y + x; i < SPAN * SPAN; i += 256)
        tile[i / SPAN][i % SPAN] =
            pixel(in, side, blockIdx.z, top + i / SPAN - RADIUS, left + i % SPAN - RADIUS);
    __syncthreads(); // below, a thread reads pixels that others loaded
    for (int y = threadIdx.y; y < SPAN; y += 8) {
        int sum = 0;
        for (int j = 0; j < WIDTH; j++)
            sum += tile[y][x + j];
        rows[y][x] = sum;
    }
    __syncthreads(); // below, a thread reads sums that others made
    for (int y = threadIdx.y; y < 32; y += 8) {
        int sum = 0;
        for (int j = 0; j < WIDTH; j++)
            sum += rows[y + j][x];
        out[(blockIdx.z * side + top + y) * side + left + x] = sum / (WIDTH * WIDTH);
    }
}

// A thread slides a running sum down one whole column.
__global__ void blur_columns(float *out, const float *in, int side, int radius) {
    const int plane = thread_x() / side, x = thread_x() % side;
    float sum = 0;
    for (int y = -radius; y <= radius; y++)
        sum += pixel(in, side, plane, y, x);
    for (int y = 0; y < side; y++) {
        out[(plane * side + y) * side + x] = sum / (2 * radius + 1);
        sum += pixel(in, side, plane, y + radius + 1, x) - pixel(in, side, plane, y - radius, x);
    }
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int planes = sized(16, 2), side = sized(1024, 32), half = side / 2,
              n = planes * side * side;
    const input<float> in(n, random_real);
    const input<uint8_t> bytes(n, [](int) { return random_bits() >> 24; });
    const float *image = in.host.data();
    output out(2 * n * sizeof(float));

    for (const int width : {3, 2}) {
        out.expect<float>(n / 4, 0, [&, width](int i) {
            return window_max(image, side, i / half / half, i / half % half * 2, i % half * 2,
                              width);
        });
        run(max_pool, cover(n / 4, width == 3 ? 256 : 512), out, in, side, width, 2);
    }
    run(max_pool_wide, cover(dim3(side / 4, planes * half), dim3(sized(32, 8), 4)), out, in,
        side / 4);
    out.expect<float>(n / 4, 1e-6, [&](int i) {
        double sum = 0;
        for (int j = 0; j < 4; j++)
            sum += in[((i / planes / half * 2 + j / 2) * side + i / planes % half * 2 + j % 2) *
                          planes +
                      i % planes];
        return sum / 4;
    });
    run(average_channels_last, cover(n / 4, 256), out, in, side, planes);
    const int area = 49, maps = n / 64;
    out.expect<float>(maps, 1e-6, [&](int i) {
        double sum = 0;
        for (int j = 0; j < area; j++)
            sum += in[i * area + j];
        return sum / area;
    });
    run(global_average, cover(maps * 32, 256), out, in, area);
    for (const int wanted : {side * 7 / 5, side * 3 / 8}) {
        out.expect<float>(planes * wanted * wanted, 1e-4, [&](int i) {
            const double scale = (double)side / wanted;
            return bilinear(image, side, i / wanted / wanted,
                            (i / wanted % wanted + 0.5) * scale - 0.5,
                            (i % wanted + 0.5) * scale - 0.5);
        });
        run(resize, cover(dim3(wanted, wanted, planes), dim3(16, 16)), out, in, side, wanted);
    }
    out.expect<uint8_t>(n, 0, [&](int i) {
        int sum = 0;
        for (int j = 0; j < 49; j++)
            sum += pixel(bytes.host.data(), side, i / side / side, i / side % side + j / 7 - 3,
                         i % side + j % 7 - 3);
        return sum / 49;
    });
    run(box_blur, cover(dim3(side, side, planes), dim3(16, 16)), out, bytes, side, 3);
    run(box_blur_tiled<3>, cover(dim3(side, side / 4, planes), dim3(32, 8)), out, bytes, side);
    out.expect<float>(n, 1e-4, [&](int i) {
        double sum = 0;
        for (int y = -7; y <= 7; y++)
            sum += pixel(image, side, i / side / side, i / side % side + y, i % side);
        return sum / 15;
    });
    run(blur_columns, cover(planes * side, 64), out, in, side, 7);
}
