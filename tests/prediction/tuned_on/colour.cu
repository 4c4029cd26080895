// Colour conversion, grading and rotation of an image whose sides are multiples of 32.
#include "../program.cuh"

constexpr int CUBE = 33; // the usual side of a colour grading table

__host__ __device__ inline unsigned luma(unsigned red, unsigned green, unsigned blue) {
    return (77 * red + 150 * green + 29 * blue) >> 8;
}

__host__ __device__ inline float to_linear(int level) {
    const float x = level / 255.0f;
    return x <= 0.04045f ? x / 12.92f : powf((x + 0.055f) / 1.055f, 2.4f);
}

// Returns the hue in sixths of a turn.
__host__ __device__ inline float hue_of(uchar4 p) {
    const float r = p.x, g = p.y, b = p.z;
    const float most = fmaxf(r, fmaxf(g, b)), range = most - fminf(r, fminf(g, b));
    if (range == 0)
        return 0;
    if (most == r)
        return fmodf((g - b) / range + 6, 6);
    if (most == g)
        return (b - r) / range + 2;
    return (r - g) / range + 4;
}

// Interpolates between the eight entries of the table that surround a colour.
__host__ __device__ inline float graded(const float *cube, uchar4 p) {
    const float r = p.x % 8 / 8.0f, g = p.y % 8 / 8.0f, b = p.z % 8 / 8.0f;
    const float *corner = cube + (p.x / 8 * CUBE + p.y / 8) * CUBE + p.z / 8;
    float total = 0;
    for (int i = 0; i < 8; i++)
        total += corner[(i / 4 * CUBE + i / 2 % 2) * CUBE + i % 2] * (i & 4 ? r : 1 - r) *
                 (i & 2 ? g : 1 - g) * (i & 1 ? b : 1 - b);
    return total;
}

// Returns the pixel that a turn of 30 degrees about the centre brings to (x, y), or black. The
// cosine and the sine are in 1024ths.
__host__ __device__ inline unsigned turned(const unsigned *in, int width, int height, int x,
                                           int y) {
    const int dx = x - width / 2, dy = y - height / 2;
    const int u = ((887 * dx + 512 * dy) >> 10) + width / 2,
              v = ((887 * dy - 512 * dx) >> 10) + height / 2;
    return u >= 0 && u < width && v >= 0 && v < height ? in[v * width + u] : 0;
}

// A thread turns the three bytes of one pixel to grey.
__global__ void grey(uint8_t *out, const uint8_t *rgb, int width) {
    const int i = thread_y() * width + thread_x();
    out[i] = luma(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
}

// A thread turns four pixels to grey, which are three words.
__global__ void grey_words(uchar4 *out, const uchar4 *rgb) {
    const int i = thread_x();
    const uchar4 p = rgb[3 * i], q = rgb[3 * i + 1], r = rgb[3 * i + 2];
    out[i] = make_uchar4(luma(p.x, p.y, p.z), luma(p.w, q.x, q.y), luma(q.z, q.w, r.x),
                         luma(r.y, r.z, r.w));
}

// A thread finds the luminance of one pixel, with three powers.
__global__ void luminance(float *out, const uchar4 *in) {
    const uchar4 p = in[thread_x()];
    out[thread_x()] =
        0.2126f * to_linear(p.x) + 0.7152f * to_linear(p.y) + 0.0722f * to_linear(p.z);
}

// A block of 256 makes a table of the powers, and a thread owns pixels a grid's width apart.
__global__ void luminance_by_table(float *out, const uchar4 *in, int n) {
    __shared__ float linear[256];
    linear[threadIdx.x] = to_linear(threadIdx.x);
    __syncthreads(); // below, a thread reads entries that others made
    for (int i = thread_x(); i < n; i += grid_threads()) {
        const uchar4 p = in[i];
        out[i] = 0.2126f * linear[p.x] + 0.7152f * linear[p.y] + 0.0722f * linear[p.z];
    }
}

// A thread finds the hue of one pixel.
__global__ void hue(float *out, const uchar4 *in) {
    out[thread_x()] = hue_of(in[thread_x()]);
}

// A thread looks one pixel up in the grading table.
__global__ void grade(float *out, const uchar4 *in, const float *cube) {
    out[thread_x()] = graded(cube, in[thread_x()]);
}

// A thread fetches one pixel of the rotated image.
__global__ void rotate(unsigned *out, const unsigned *in, int width, int height) {
    out[thread_y() * width + thread_x()] = turned(in, width, height, thread_x(), thread_y());
}

// A thread moves one pixel to its place after a quarter turn, a channel at a time.
__global__ void quarter_turn(uint8_t *out, const uint8_t *rgb, int width, int height) {
    const int x = thread_x(), y = thread_y();
    for (int channel = 0; channel < 3; channel++)
        out[3 * (x * height + height - 1 - y) + channel] = rgb[3 * (y * width + x) + channel];
}

// A block of 32 x 8 gives a quarter turn to a tile of 32 x 32 pixels, through shared memory.
__global__ void quarter_turn_tiled(uint8_t *out, const uint8_t *rgb, int width, int height) {
    __shared__ uint8_t tile[32][100];
    const int top = 32 * blockIdx.y, left = 32 * blockIdx.x;
    for (int y = threadIdx.y; y < 32; y += 8)
        for (int i = threadIdx.x; i < 96; i += 32)
            tile[y][i] = rgb[3 * ((top + y) * width + left) + i];
    __syncthreads(); // below, a thread reads bytes that others loaded
    for (int x = threadIdx.y; x < 32; x += 8)
        for (int i = threadIdx.x; i < 96; i += 32)
            out[3 * ((left + x) * height + height - 32 - top) + i] =
                tile[31 - i / 3][3 * x + i % 3];
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int width = sized(8192, 128), height = sized(6144, 32), n = width * height;
    const input<unsigned> image(n, [](int) { return random_bits(); });
    const input<float> cube(CUBE * CUBE * CUBE, random_real);
    const uint8_t *rgb = (const uint8_t *)image.host.data();
    const uchar4 *pixels = (const uchar4 *)image.host.data();
    const dim3 size(width, height);
    output out(n * sizeof(float));

    out.expect<uint8_t>(n, 0,
                        [&](int i) { return luma(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]); });
    run(grey, cover(size, dim3(16, 16)), out, image, width);
    run(grey_words, cover(n / 4, 256), out, image);
    out.expect<float>(n, 1e-5, [&](int i) {
        return 0.2126 * to_linear(pixels[i].x) + 0.7152 * to_linear(pixels[i].y) +
               0.0722 * to_linear(pixels[i].z);
    });
    run(luminance, cover(n, 256), out, image);
    run(luminance_by_table, {dim3(sized(2048, 3)), dim3(256)}, out, image, n);
    out.expect<float>(n, 1e-5, [&](int i) { return hue_of(pixels[i]); });
    run(hue, cover(n, 512), out, image);
    out.expect<float>(n, 1e-5, [&](int i) { return graded(cube.host.data(), pixels[i]); });
    run(grade, cover(n, 256), out, image, cube);
    out.expect<unsigned>(n, 0, [&](int i) {
        return turned(image.host.data(), width, height, i % width, i / width);
    });
    run(rotate, cover(size, dim3(128, 1)), out, image, width, height);
    run(rotate, cover(size, dim3(16, 16)), out, image, width, height);
    out.expect<uint8_t>(3 * n, 0, [&](int i) {
        return rgb[3 * ((height - 1 - i / 3 % height) * width + i / 3 / height) + i % 3];
    });
    run(quarter_turn, cover(size, dim3(32, 8)), out, image, width, height);
    run(quarter_turn_tiled, cover(dim3(width, height / 4), dim3(32, 8)), out, image, width, height);
}
