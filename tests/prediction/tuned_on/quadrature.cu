// Integrals by fixed rules and by Monte Carlo, and series of Chebyshev polynomials.
#include "../program.cuh"

constexpr int TERMS = 48;     // of a Chebyshev series
constexpr int DIMENSIONS = 6; // of the integral over Halton points

template <class Real> __host__ __device__ Real damped_wave(Real x, Real rate) {
    return exp(-rate * x) * cos(8 * x);
}

// Returns the integral of the damped wave from 0 to 1, by Simpson's rule.
template <class Real> __host__ __device__ Real simpson_of(Real rate, int intervals) {
    Real total = damped_wave<Real>(0, rate) + damped_wave<Real>(1, rate);
    for (int i = 1; i < intervals; i++)
        total += (i % 2 ? 4 : 2) * damped_wave((Real)i / intervals, rate);
    return total / (3 * intervals);
}

// Returns how many of the darts from one xorshift generator land in a quarter circle.
__host__ __device__ inline int hits_of(unsigned seed, int darts) {
    unsigned state = seed * 2654435761u | 1;
    int hits = 0;
    for (int i = 0; i < darts; i++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        const float x = (state >> 21) * 0x1p-11f, y = (state & 2047) * 0x1p-11f;
        hits += x * x + y * y < 1;
    }
    return hits;
}

// Returns a Gaussian at one point of the Halton sequence.
__host__ __device__ inline float halton_sample(int index, const int *bases) {
    float squared = 0;
    for (int d = 0; d < DIMENSIONS; d++) {
        float x = 0, weight = 1;
        for (int rest = index; rest > 0; rest /= bases[d]) {
            weight /= bases[d];
            x += weight * (rest % bases[d]);
        }
        squared += x * x;
    }
    return expf(-squared);
}

// A thread owns one interval of the midpoint rule for pi, and adds it with an atomic.
__global__ void pi_by_atomic(double *out, int intervals) {
    const double x = (thread_x() + 0.5) / intervals;
    atomicAdd(out, 4 / (1 + x * x) / intervals);
}

// A thread owns intervals that are a grid's width apart, and a block of 256 makes one atomic.
__global__ void pi_by_block(double *out, int intervals) {
    const double width = 1.0 / intervals;
    double total = 0;
    for (int i = thread_x(); i < intervals; i += grid_threads()) {
        const double x = (i + 0.5) * width;
        total += 4 / (1 + x * x);
    }
    total = reduce<256>(total);
    if (threadIdx.x == 0)
        atomicAdd(out, total * width);
}

// A thread owns one integral.
template <class Real> __global__ void simpson(float *out, const float *rates, int intervals) {
    out[thread_x()] = simpson_of<Real>(rates[thread_x()], intervals);
}

// A warp owns one integral, and a lane every 32nd point, with the fast functions.
__global__ void simpson_by_warp(float *out, const float *rates, int intervals) {
    const float rate = rates[thread_x() / 32], width = 1.0f / intervals;
    float total = 0;
    for (int i = threadIdx.x % 32; i <= intervals; i += 32) {
        const float weight = i == 0 || i == intervals ? 1 : 2 + i % 2 * 2;
        total += weight * __expf(-rate * i * width) * __cosf(8 * i * width);
    }
    total = reduce<32>(total);
    if (threadIdx.x % 32 == 0)
        out[thread_x() / 32] = total * width / 3;
}

// A thread throws darts from a generator of its own.
__global__ void throw_darts(int *out, int darts) {
    out[thread_x()] = hits_of(thread_x(), darts);
}

// A thread owns one Halton point, and a block of 128 adds up its samples.
__global__ void halton(float *out, const int *bases) {
    const float total = reduce<128>(halton_sample(thread_x(), bases));
    if (threadIdx.x == 0)
        out[blockIdx.x] = total;
}

// A thread adds up the series at one point, with a cosine for each term.
__global__ void series_by_cosines(float *out, const float *x, const float *c, int terms) {
    const float angle = acosf(x[thread_x()]);
    float total = 0;
    for (int j = 0; j < terms; j++)
        total += c[j] * cosf(j * angle);
    out[thread_x()] = total;
}

// A thread adds up the series at two points, by Clenshaw's recurrence.
__global__ void series_by_clenshaw(float2 *out, const float2 *x, const float *c) {
    const float2 at = x[thread_x()];
    float2 last = {}, before = {};
#pragma unroll
    for (int j = TERMS - 1; j > 0; j--) {
        const float2 next = {c[j] + 2 * at.x * last.x - before.x,
                             c[j] + 2 * at.y * last.y - before.y};
        before = last;
        last = next;
    }
    out[thread_x()] = {c[0] + at.x * last.x - before.x, c[0] + at.y * last.y - before.y};
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(1 << 24, 1024), integrals = sized(1 << 17, 128),
              intervals = sized(1000, 40);
    const input<float> x(n, random_real), c(TERMS, [](int j) { return random_real() / (j + 1); });
    const int primes[DIMENSIONS] = {2, 3, 5, 7, 11, 13};
    const input<int> bases(DIMENSIONS, [&](int d) { return primes[d]; });
    output out(n * sizeof(float));

    out.expect<double>(1, 1e-6, [](int) { return M_PI; });
    const int coarse = sized(1 << 21, 1024);
    run(pi_by_atomic, cover(coarse, 256), out, coarse);
    run(pi_by_block, {dim3(sized(1024, 2)), dim3(256)}, out, sized(1 << 29, 4096));
    out.expect<float>(integrals, 1e-5, [&](int i) { return simpson_of<double>(x[i], intervals); });
    run(simpson<double>, cover(integrals, 128), out, x, intervals);
    run(simpson<float>, cover(integrals, 128), out, x, intervals);
    run(simpson_by_warp, cover(32 * integrals, 256), out, x, intervals);
    for (const int threads : {sized(4096, 256), sized(1 << 20, 512)}) {
        const int darts = sized(1 << 29, 1 << 13) / threads;
        out.expect<int>(threads, 0, [=](int i) { return hits_of(i, darts); });
        run(throw_darts, cover(threads, 256), out, darts);
    }
    out.expect<float>(n / 4 / 128, 1e-5, [&](int block) {
        double total = 0;
        for (int i = 0; i < 128; i++)
            total += halton_sample(128 * block + i, primes);
        return total;
    });
    run(halton, cover(n / 4, 128), out, bases);
    out.expect<float>(n, 1e-4, [&](int i) {
        double total = 0;
        for (int j = 0; j < TERMS; j++)
            total += c[j] * cos(j * acos((double)x[i]));
        return total;
    });
    run(series_by_cosines, cover(n, 256), out, x, c, TERMS);
    run(series_by_clenshaw, cover(n / 2, 256), out, x, c);
}
