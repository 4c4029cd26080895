// Squared distances between points: all pairs, the nearest centre, and the nearest point.
// Coordinates are small integers, so every sum is exact.
#include "../program.cuh"

constexpr int MOST_CONSTANTS = 4096;

__constant__ float constant_centres[MOST_CONSTANTS];

__host__ __device__ float distance(const float *a, const float *b, int dims, int a_stride = 1) {
    float sum = 0;
    for (int d = 0; d < dims; d++)
        sum += (a[d * a_stride] - b[d]) * (a[d * a_stride] - b[d]);
    return sum;
}

// A thread owns one pair, and reads both points from global memory.
template <int DIMS> __global__ void pairs(float *out, const float *points, int n) {
    out[thread_y() * n + thread_x()] =
        distance(&points[thread_x() * DIMS], &points[thread_y() * DIMS], DIMS);
}

// A block of 16 x 16 stages its 32 points in shared memory, with PAD spare columns.
template <int DIMS, int PAD> __global__ void pairs_tiled(float *out, const float *points, int n) {
    __shared__ float across[16][DIMS + PAD], down[16][DIMS + PAD];
    for (int d = threadIdx.x; d < DIMS; d += 16) {
        across[threadIdx.y][d] = points[(blockIdx.x * 16 + threadIdx.y) * DIMS + d];
        down[threadIdx.y][d] = points[thread_y() * DIMS + d];
    }
    __syncthreads(); // below, a thread reads points that others loaded
    out[thread_y() * n + thread_x()] = distance(across[threadIdx.x], down[threadIdx.y], DIMS);
}

// Returns the index of the first of the nearest centres.
__host__ __device__ int nearest(const float *point, const float *centres, int k, int dims,
                                int stride = 1) {
    int best = 0;
    float least = INFINITY;
    for (int j = 0; j < k; j++) {
        const float candidate = distance(point, &centres[j * dims], dims, stride);
        if (candidate < least) {
            least = candidate;
            best = j;
        }
    }
    return best;
}

// A thread assigns one point to a centre, from points stored one after another, or with PLANAR one
// coordinate after another.
template <bool PLANAR>
__global__ void assign(int *out, const float *points, const float *centres, int n, int k,
                       int dims) {
    out[thread_x()] =
        nearest(&points[PLANAR ? thread_x() : thread_x() * dims], centres, k, dims, PLANAR ? n : 1);
}

// A thread keeps its point in registers, and the centres are in constant memory or else in shared.
template <int DIMS, bool IN_CONSTANT>
__global__ void assign_cached(int *out, const float *points, const float *centres, int k) {
    extern __shared__ float shared_centres[];
    if (!IN_CONSTANT) {
        for (int i = threadIdx.x; i < k * DIMS; i += blockDim.x)
            shared_centres[i] = centres[i];
        __syncthreads(); // below, every thread reads all of the centres
    }
    float point[DIMS];
    for (int d = 0; d < DIMS; d++)
        point[d] = points[thread_x() * DIMS + d];
    out[thread_x()] = nearest(point, IN_CONSTANT ? constant_centres : shared_centres, k, DIMS);
}

// A thread adds one coordinate to the sum of its point's cluster.
__global__ void accumulate(float *sums, const float *points, const int *labels, int dims) {
    atomicAdd(&sums[labels[thread_x() / dims] * dims + thread_x() % dims], points[thread_x()]);
}

struct smaller {
    __device__ uint64_t operator()(uint64_t a, uint64_t b) const {
        return a < b ? a : b;
    }
};

// Each block finds its nearest point to a query, and the last block to finish picks among those.
template <int THREADS>
__global__ void argmin(int *out, const float4 *points, const float *query, int n,
                       volatile uint64_t *of_block, unsigned *finished) {
    __shared__ bool is_last;
    uint64_t best = UINT64_MAX; // the distance's bits, then the index
    for (int i = thread_x(); i < n; i += grid_threads()) {
        const float4 p = points[i];
        const float point[] = {p.x, p.y, p.z, p.w};
        best = smaller{}(best, (uint64_t)__float_as_uint(distance(point, query, 4)) << 32 | i);
    }
    best = reduce<THREADS>(best, smaller{});
    if (threadIdx.x == 0) {
        of_block[blockIdx.x] = best;
        __threadfence(); // the last block must see this result once it sees the count
        is_last = atomicAdd(finished, 1) == gridDim.x - 1;
    }
    __syncthreads(); // every thread needs is_last
    if (!is_last)
        return;
    for (int i = threadIdx.x; i < gridDim.x; i += THREADS)
        best = smaller{}(best, of_block[i]);
    best = reduce<THREADS>(best, smaller{});
    if (threadIdx.x == 0)
        *out = (int)best;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int floats = sized(1 << 25, 1 << 13), side = sized(5120, 32);
    const auto draw = [](int) { return random_bits() >> 25; };
    const input<float> points(floats, draw), centres(MOST_CONSTANTS, draw);
    output out(side * side * sizeof(float) + floats);
    CHECK(cudaMemcpyToSymbol(constant_centres, centres.host.data(), sizeof(constant_centres)));

    const auto expect_pairs = [&](int dims) {
        out.expect<float>(side * side, 0, [&, dims](int i) {
            return distance(&points[i % side * dims], &points[i / side * dims], dims);
        });
    };
    const shape squares = cover(dim3(side, side), dim3(16, 16));
    expect_pairs(3);
    run(pairs<3>, squares, out, points, side);
    expect_pairs(64);
    run(pairs<64>, squares, out, points, side);
    run(pairs_tiled<64, 0>, squares, out, points, side);
    run(pairs_tiled<64, 1>, squares, out, points, side);

    const int n = floats / 16, k = sized(32, 5), many = sized(256, 9);
    const auto expect_labels = [&](int count, int apart, int stride) {
        out.expect<int>(n, 0, [&, count, apart, stride](int i) {
            return nearest(&points[i * apart], &centres[0], count, 16, stride);
        });
    };
    expect_labels(k, 1, n);
    run(assign<true>, cover(n, 256), out, points, centres, n, k, 16);
    expect_labels(k, 16, 1);
    run(assign<false>, cover(n, 256), out, points, centres, n, k, 16);
    run(assign_cached<16, true>, cover(n, 128), out, points, centres, k);
    expect_labels(many, 16, 1);
    run(assign_cached<16, true>, cover(n, 256), out, points, centres, many);
    run(assign_cached<16, false>, {dim3(n / 256), dim3(256), many * 16 * sizeof(float)}, out,
        points, centres, many);

    const input<int> labels(n, [&](int) { return random_bits() % many; });
    out.expect<float>(many * 16, 0, [&](int cell) {
        double sum = 0;
        for (int i = 0; i < n; i++)
            sum += labels[i] == cell / 16 ? points[i * 16 + cell % 16] : 0;
        return sum;
    });
    run(accumulate, cover(floats, 256), out, points, labels, 16);

    const int quads = floats / 4;
    const buffer of_block(quads / 128 * sizeof(uint64_t));
    const counters finished(sizeof(unsigned));
    out.expect<int>(1, 0, [&](int) { return nearest(&centres[0], &points[0], quads, 4); });
    run(argmin<128>, cover(quads, 128), out, points, centres, quads, of_block, finished);
    run(argmin<512>, {dim3(sized(264, 2)), dim3(512)}, out, points, centres, quads, of_block,
        finished);
}
