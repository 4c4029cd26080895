// Histograms of bytes and of wider keys. A kernel's DATA only names its case.
#include "../program.cuh"

enum data { UNIFORM, SKEWED };

// A thread counts one key with an atomic in global memory.
template <data DATA, class Key, int BINS>
__global__ void in_global(unsigned *bins, const Key *keys) {
    atomicAdd(&bins[keys[thread_x()] % BINS], 1);
}

// Lanes with the same byte find each other, and one of them adds for all.
template <data DATA> __global__ void aggregated(unsigned *bins, const uint8_t *keys) {
    const unsigned key = keys[thread_x()], peers = __match_any_sync(ALL_LANES, key);
    if (threadIdx.x % 32 == __ffs(peers) - 1)
        atomicAdd(&bins[key], __popc(peers));
}

// A block counts bytes in COPIES shared histograms, a Word at a time, and then merges them.
template <data DATA, class Word, int COPIES>
__global__ void in_shared(unsigned *bins, const Word *words, int n) {
    __shared__ unsigned own[COPIES * 256];
    for (int i = threadIdx.x; i < COPIES * 256; i += blockDim.x)
        own[i] = 0;
    __syncthreads(); // nobody may count before the bins are cleared
    for (int i = thread_x(); i < n / (int)sizeof(Word); i += grid_threads()) {
        const Word word = words[i];
        for (int shift = 0; shift < 8 * sizeof(Word); shift += 8)
            atomicAdd(&own[(word >> shift & 255) * COPIES + threadIdx.x % COPIES], 1);
    }
    __syncthreads(); // the counts are complete only when all have added
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) {
        unsigned count = 0;
        for (int copy = 0; copy < COPIES; copy++)
            count += own[bin * COPIES + copy];
        atomicAdd(&bins[bin], count);
    }
}

// A thread counts in an array of its own, which a run-time index puts in local memory.
template <int BINS> __global__ void in_local(unsigned *bins, const uint8_t *keys, int n) {
    unsigned own[BINS] = {};
    for (int i = thread_x(); i < n; i += grid_threads())
        own[keys[i] % BINS]++;
    for (int bin = 0; bin < BINS; bin++) {
        const unsigned count = reduce<32>(own[bin]);
        if (threadIdx.x % 32 == 0)
            atomicAdd(&bins[bin], count);
    }
}

// A block of 256 adds weights to shared bins, by floating-point atomics.
__global__ void weighted(float *bins, const uint8_t *keys, const float *weights, int n) {
    __shared__ float own[256];
    own[threadIdx.x] = 0;
    __syncthreads(); // nobody may add before the bins are cleared
    for (int i = thread_x(); i < n; i += grid_threads())
        atomicAdd(&own[keys[i]], weights[i]);
    __syncthreads(); // the sums are complete only when all have added
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    constexpr int MOST_BINS = 1 << 20;
    const int n = sized(1 << 26, 1 << 13), blocks = sized(1056, 3);
    const input<uint8_t> uniform(n, [](int) { return random_bits() >> 24; });
    // Three bytes in four are zero, as in an image with a plain background.
    const input<uint8_t> skewed(n, [](int) {
        const unsigned bits = random_bits();
        return (bits >> 24) * (bits % 4 == 0);
    });
    const input<unsigned> wide(n / 4, [](int) { return random_bits(); });
    const input<float> weights(n / 4, random_real);
    output out(MOST_BINS * sizeof(unsigned));

    const auto expect = [&](const auto &keys, int count, int bins) {
        std::vector<int> counts(bins);
        for (int i = 0; is_checking && i < count; i++)
            counts[keys[i] % bins]++;
        out.expect<unsigned>(bins, 0, [counts](int bin) { return counts[bin]; });
    };
    const shape strided = {dim3(blocks), dim3(256)};
    expect(uniform, n / 8, 256);
    run(in_global<UNIFORM, uint8_t, 256>, cover(n / 8, 256), out, uniform);
    expect(skewed, n / 16, 256);
    run(in_global<SKEWED, uint8_t, 256>, cover(n / 16, 256), out, skewed);
    run(aggregated<SKEWED>, cover(n / 16, 256), out, skewed);
    expect(wide, n / 4, 8192);
    run(in_global<UNIFORM, unsigned, 8192>, cover(n / 4, 256), out, wide);
    expect(wide, n / 4, MOST_BINS);
    run(in_global<UNIFORM, unsigned, MOST_BINS>, cover(n / 4, 256), out, wide);
    expect(uniform, n, 256);
    run(in_shared<UNIFORM, uint8_t, 1>, strided, out, uniform, n);
    run(in_shared<UNIFORM, uint8_t, 1>, cover(n, 1024), out, uniform, n);
    run(in_shared<UNIFORM, uint64_t, 1>, strided, out, uniform, n);
    expect(skewed, n, 256);
    run(in_shared<SKEWED, unsigned, 1>, strided, out, skewed, n);
    run(in_shared<SKEWED, unsigned, 16>, strided, out, skewed, n);
    expect(uniform, n, 32);
    run(in_local<32>, strided, out, uniform, n);

    out.expect<float>(256, 1e-5, [&](int bin) {
        double sum = 0;
        for (int i = 0; i < n / 4; i++)
            sum += uniform[i] == bin ? weights[i] : 0;
        return sum;
    });
    run(weighted, strided, out, uniform, weights, n / 4);
}
