// Gathers and scatters through an array of indices. A kernel's PATTERN only names its case.
#include "../program.cuh"

enum pattern { SEQUENTIAL, STRIDED, RANDOM, CLUSTERED, WITHIN_L2, WITHIN_L1 };

// A thread fetches one element.
template <pattern PATTERN>
__global__ void gather(float *out, const float *table, const int *index) {
    out[thread_x()] = table[index[thread_x()]];
}

// A thread stores one element, to a place of its own.
template <pattern PATTERN> __global__ void scatter(float *out, const float *in, const int *index) {
    out[index[thread_x()]] = in[thread_x()];
}

// A thread adds one element atomically to a place that others may share.
template <pattern PATTERN>
__global__ void scatter_add(float *out, const float *in, const int *index) {
    atomicAdd(&out[index[thread_x()]], in[thread_x()]);
}

// A thread follows a chain of indices, so each load waits for the one before.
__global__ void chase(int *out, const int *index, int hops, int n) {
    int at = thread_x();
    for (int hop = 0; hop < hops; hop++)
        at = index[at] & (n - 1);
    out[thread_x()] = at;
}

// A warp copies one row of an embedding table, which is 32 float4s.
__global__ void embed(float4 *out, const float4 *table, const int *index, int rows) {
    out[thread_x()] = table[(index[thread_x() / 32] & (rows - 1)) * 32 + threadIdx.x % 32];
}

// Returns the place of i in a shuffle of `size` places, a power of two. Every step can be undone.
static int shuffled(unsigned i, unsigned size) {
    for (int round = 0; round < 2; round++) {
        i = (i * 2654435761u + 12345) & (size - 1);
        i ^= i >> 9;
    }
    return i;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int size = sized(1 << 25, 1 << 13), n = size / 2;
    const input<float> table(size, random_real);
    input<int> index(n);
    output out(size * sizeof(float));

    const auto run_gather = [&](auto kernel) {
        out.expect<float>(n, 0, [&](int i) { return table[index[i]]; });
        run(kernel, cover(n, 256), out, table, index);
    };
    const auto run_scatter = [&](auto kernel) {
        std::vector<double> sums(is_checking ? size : 0);
        for (int i = 0; is_checking && i < n; i++)
            sums[index[i]] += table[i];
        out.expect<float>(size, 1e-5, [sums](int i) { return sums[i]; });
        run(kernel, cover(n, 256), out, table, index);
    };

    index.fill([](int i) { return i; });
    run_gather(gather<SEQUENTIAL>);
    run_scatter(scatter_add<SEQUENTIAL>);
    index.fill([&](int i) { return i * 17 & (size - 1); });
    run_gather(gather<STRIDED>);
    run_scatter(scatter<STRIDED>);
    index.fill([&](int i) { return shuffled(i / 8, size / 8) * 8 + i % 8; });
    run_gather(gather<CLUSTERED>);
    run_scatter(scatter<CLUSTERED>);
    index.fill([&](int) { return random_bits() & (size / 16 - 1); });
    run_gather(gather<WITHIN_L2>);
    run_scatter(scatter_add<WITHIN_L2>);
    index.fill([](int) { return random_bits() % 4096; });
    run_gather(gather<WITHIN_L1>);
    index.fill([&](int i) { return shuffled(i, size); });
    run_gather(gather<RANDOM>);
    run_scatter(scatter<RANDOM>);

    const int rows = size / 128;
    out.expect<float>(size, 0, [&](int i) { return table[index[i / 128] % rows * 128 + i % 128]; });
    run(embed, cover(rows * 32, 256), out, table, index, rows);

    const int chains = sized(4096, 64), hops = sized(512, 9);
    out.expect<int>(chains, 0, [&](int at) {
        for (int hop = 0; hop < hops; hop++)
            at = index[at] % n;
        return at;
    });
    run(chase, cover(chains, 32), out, index, hops, n);
}
