// The gravitational pull of m bodies on each of n. A body is its position and, in w, its mass. Both
// counts are multiples of 256.
#include "../program.cuh"

constexpr float SOFTENING = 0.01f, CUTOFF_SQUARED = 0.05f;
constexpr int IN_CONSTANT = 4096;

enum method { FAST, EXACT, POWER, CUTOFF };

__constant__ float4 constant_bodies[IN_CONSTANT];

template <class T> struct pull {
    T x = 0, y = 0, z = 0;

    template <method METHOD = FAST> __device__ void add_from(float4 other, float4 own) {
        const T dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        const T square = dx * dx + dy * dy + dz * dz + SOFTENING;
        if (METHOD == CUTOFF && square > CUTOFF_SQUARED)
            return;
        T scale;
        if constexpr (METHOD == FAST)
            scale = other.w * rsqrt(square * square * square);
        else if constexpr (METHOD == POWER)
            scale = other.w * pow(square, (T)-1.5);
        else
            scale = other.w / (square * sqrt(square));
        x += scale * dx;
        y += scale * dy;
        z += scale * dz;
    }
    __device__ float3 result() const {
        return make_float3(x, y, z);
    }
};

// A thread owns one body, and reads all the others from global memory.
template <method METHOD, class T> __global__ void direct(float3 *out, const float4 *bodies, int m) {
    const float4 own = bodies[thread_x()];
    pull<T> sum;
    for (int j = 0; j < m; j++)
        sum.template add_from<METHOD>(bodies[j], own);
    out[thread_x()] = sum.result();
}

// A block stages THREADS bodies at a time in shared memory, and a thread owns EACH bodies.
template <int THREADS, int EACH> __global__ void tiled(float3 *out, const float4 *bodies, int m) {
    __shared__ float4 tile[THREADS];
    float4 own[EACH];
    pull<float> sums[EACH];
    for (int e = 0; e < EACH; e++)
        own[e] = bodies[thread_x() + e * grid_threads()];
    for (int first = 0; first < m; first += THREADS) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads(); // below, every thread reads the whole tile
#pragma unroll 8
        for (int j = 0; j < THREADS; j++)
            for (int e = 0; e < EACH; e++)
                sums[e].add_from(tile[j], own[e]);
        __syncthreads(); // the next tile overwrites cells that others may still be reading
    }
    for (int e = 0; e < EACH; e++)
        out[thread_x() + e * grid_threads()] = sums[e].result();
}

// A thread owns one body, and reads the others from constant memory.
__global__ void from_constant(float3 *out, const float4 *bodies, int m) {
    const float4 own = bodies[thread_x()];
    pull<float> sum;
    for (int j = 0; j < m; j++)
        sum.add_from(constant_bodies[j], own);
    out[thread_x()] = sum.result();
}

// A warp loads 32 bodies, one a lane, and passes them round by shuffles.
__global__ void shuffled(float3 *out, const float4 *bodies, int m) {
    const float4 own = bodies[thread_x()];
    pull<float> sum;
    for (int first = 0; first < m; first += 32) {
        const float4 held = bodies[first + threadIdx.x % 32];
        for (int j = 0; j < 32; j++)
            sum.add_from(
                make_float4(__shfl_sync(ALL_LANES, held.x, j), __shfl_sync(ALL_LANES, held.y, j),
                            __shfl_sync(ALL_LANES, held.z, j), __shfl_sync(ALL_LANES, held.w, j)),
                own);
    }
    out[thread_x()] = sum.result();
}

// A warp owns one body, and its lanes share out the others.
__global__ void warp_per_body(float3 *out, const float4 *bodies, int m) {
    const float4 own = bodies[thread_x() / 32];
    pull<float> sum;
    for (int j = threadIdx.x % 32; j < m; j += 32)
        sum.add_from(bodies[j], own);
    const float3 total = make_float3(reduce<32>(sum.x), reduce<32>(sum.y), reduce<32>(sum.z));
    if (threadIdx.x % 32 == 0)
        out[thread_x() / 32] = total;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(65536, 512), m = sized(16384, 256), few = sized(IN_CONSTANT, 256);
    // Positions on a lattice keep every distance clear of the cutoff, whatever the rounding.
    const auto place = [] { return (random_bits() >> 26) / 64.0f; };
    const input<float4> bodies(n, [&](int) {
        return float4{place(), place(), place(), random_real() / 64};
    });
    output out(n * sizeof(float3));
    CHECK(cudaMemcpyToSymbol(constant_bodies, bodies.host.data(), few * sizeof(float4)));

    const auto expect = [&](int pulled, int pulling, double most_square = INFINITY) {
        out.expect<float>(3 * pulled, 1e-4, [&, pulling, most_square](int i) {
            double sum = 0;
            for (int j = 0; j < pulling; j++) {
                const float4 a = bodies[i / 3], b = bodies[j];
                const double d[] = {b.x - a.x, b.y - a.y, b.z - a.z};
                const double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + SOFTENING;
                sum += square > most_square ? 0 : b.w * d[i % 3] / (square * sqrt(square));
            }
            return sum;
        });
    };
    expect(n, m);
    run(direct<FAST, float>, cover(n, 256), out, bodies, m);
    run(direct<EXACT, float>, cover(n, 128), out, bodies, m);
    run(direct<FAST, double>, cover(n, 128), out, bodies, m);
    run(tiled<256, 1>, cover(n, 256), out, bodies, m);
    run(tiled<128, 4>, cover(n / 4, 128), out, bodies, m);
    run(shuffled, cover(n, 128), out, bodies, m);
    expect(n, few);
    run(direct<POWER, float>, cover(n, 256), out, bodies, few);
    run(direct<EXACT, double>, cover(n, 64), out, bodies, few);
    run(from_constant, cover(n, 256), out, bodies, few);
    expect(few, m);
    run(tiled<64, 1>, cover(few, 64), out, bodies, m);
    run(warp_per_body, cover(few * 32, 256), out, bodies, m);
    expect(n, m, CUTOFF_SQUARED);
    run(direct<CUTOFF, float>, cover(n, 256), out, bodies, m);
}
