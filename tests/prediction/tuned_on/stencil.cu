// Stencils in one, two and three dimensions, which add up neighbours. An index past an edge is
// clamped.
#include "../program.cuh"

struct field {
    const float *cells;
    int width, height, depth;

    __host__ __device__ float at(int x, int y = 0, int z = 0) const {
        return cells[(clamp(z, depth) * height + clamp(y, height)) * width + clamp(x, width)];
    }
    __host__ __device__ static int clamp(int i, int size) {
        return i < 0 ? 0 : i < size ? i : size - 1;
    }
    __host__ __device__ float cross(int x, int y, int z = 0) const {
        return at(x, y, z) + at(x - 1, y, z) + at(x + 1, y, z) + at(x, y - 1, z) + at(x, y + 1, z);
    }
};

// A thread adds up its 2 R + 1 neighbours from global memory.
template <int R> __global__ void line(float *out, const float *in, int n) {
    const int i = thread_x();
    if (i >= n)
        return;
    float sum = 0;
    for (int d = -R; d <= R; d++)
        sum += in[field::clamp(i + d, n)];
    out[i] = sum;
}

// A block of 256 stages its piece of the line, and a halo, in shared memory.
template <int R> __global__ void line_tiled(float *out, const float *in, int n) {
    __shared__ float tile[256 + 2 * R];
    for (int j = threadIdx.x; j < 256 + 2 * R; j += 256)
        tile[j] = in[field::clamp(blockIdx.x * 256 + j - R, n)];
    __syncthreads(); // below, a thread reads cells that others filled
    float sum = 0;
    for (int d = 0; d <= 2 * R; d++)
        sum += tile[threadIdx.x + d];
    if (thread_x() < n)
        out[thread_x()] = sum;
}

// A thread makes one five-point sum, and with DOWN a warp runs down a column.
template <bool DOWN> __global__ void plane(float *out, field f) {
    const int x = DOWN ? thread_y() : thread_x(), y = DOWN ? thread_x() : thread_y();
    if (x < f.width && y < f.height)
        out[y * f.width + x] = f.cross(x, y);
}

// A block stages a square tile and its halo for the five-point sum.
template <int SIDE> __global__ void plane_tiled(float *out, field f) {
    __shared__ float tile[SIDE + 2][SIDE + 2];
    for (int j = threadIdx.y; j < SIDE + 2; j += SIDE)
        for (int i = threadIdx.x; i < SIDE + 2; i += SIDE)
            tile[j][i] = f.at(blockIdx.x * SIDE + i - 1, blockIdx.y * SIDE + j - 1);
    __syncthreads(); // below, a thread reads cells that others filled
    const int i = threadIdx.x + 1, j = threadIdx.y + 1;
    if (thread_x() < f.width && thread_y() < f.height)
        out[thread_y() * f.width + thread_x()] =
            tile[j][i] + tile[j][i - 1] + tile[j][i + 1] + tile[j - 1][i] + tile[j + 1][i];
}

// A thread makes one seven-point sum.
__global__ void volume(float *out, field f) {
    const int x = thread_x(), y = thread_y(), z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < f.width && y < f.height && z < f.depth)
        out[(z * f.height + y) * f.width + x] =
            f.cross(x, y, z) + f.at(x, y, z - 1) + f.at(x, y, z + 1);
}

// A thread marches along z for the seven-point sum, and keeps the cell behind it in a register.
__global__ void volume_marching(float *out, field f) {
    const int x = thread_x(), y = thread_y();
    if (x >= f.width || y >= f.height)
        return;
    float behind = f.at(x, y, 0);
    for (int z = 0; z < f.depth; z++) {
        const float here = f.at(x, y, z);
        out[(z * f.height + y) * f.width + x] = f.cross(x, y, z) + behind + f.at(x, y, z + 1);
        behind = here;
    }
}

__host__ __device__ float cube_sum(field f, int x, int y, int z) {
    float sum = 0;
    for (int i = 0; i < 27; i++)
        sum += f.at(x + i % 3 - 1, y + i / 3 % 3 - 1, z + i / 9 - 1);
    return sum;
}

// A thread of a flat grid finds its place by division, and makes one 27-point sum.
__global__ void cube(float *out, field f) {
    const int i = thread_x();
    if (i < f.width * f.height * f.depth)
        out[i] = cube_sum(f, i % f.width, i / f.width % f.height, i / f.width / f.height);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(1 << 25, 4000);
    const input<float> in(n, random_real);
    output out(n * sizeof(float));

    const auto expect_line = [&](int radius) {
        out.expect<float>(n, 1e-5, [&, radius](int i) {
            double sum = 0;
            for (int d = -radius; d <= radius; d++)
                sum += in[field::clamp(i + d, n)];
            return sum;
        });
    };
    expect_line(1);
    run(line<1>, cover(n, 256), out, in, n);
    expect_line(12);
    run(line<12>, cover(n, 128), out, in, n);
    run(line_tiled<12>, cover(n, 256), out, in, n);

    // Returns the input as a field, and expects sum(field, x, y, z) of each cell.
    const auto view = [&](int w, int h, int d, auto sum) {
        const field f = {in.host.data(), w, h, d};
        out.expect<float>(w * h * d, 1e-5,
                          [=](int i) { return sum(f, i % w, i / w % h, i / w / h); });
        return field{(const float *)in, w, h, d};
    };
    const auto five = [](field f, int x, int y, int) { return f.cross(x, y); };
    field f = view(sized(8000, 70), sized(4100, 50), 1, five);
    run(plane<false>, cover(dim3(f.width, f.height), dim3(32, 8)), out, f);
    run(plane<true>, cover(dim3(f.height, f.width), dim3(32, 8)), out, f);
    run(plane_tiled<8>, cover(dim3(f.width, f.height), dim3(8, 8)), out, f);
    run(plane_tiled<32>, cover(dim3(f.width, f.height), dim3(32, 32)), out, f);
    f = view(sized(2048, 33), sized(1536, 20), 1, five); // fits in L2
    run(plane<false>, cover(dim3(f.width, f.height), dim3(16, 4)), out, f);

    const int w = sized(512, 35), h = sized(256, 10), d = sized(256, 9);
    f = view(w, h, d, [](field g, int x, int y, int z) {
        return g.cross(x, y, z) + g.at(x, y, z - 1) + g.at(x, y, z + 1);
    });
    run(volume, cover(dim3(w, h, d), dim3(8, 8, 8)), out, f);
    run(volume, cover(dim3(w, h, d), dim3(64, 2, 2)), out, f);
    run(volume_marching, cover(dim3(w, h), dim3(32, 4)), out, f);
    f = view(w, h, d, cube_sum);
    run(cube, cover(w * h * d, 256), out, f);
}
