// Sorts of segments of an array, and single steps of larger sorts. None works in place, so every
// launch does the same work.
#include <algorithm>

#include "../program.cuh"

// Puts two keys in order.
__device__ void order(int &low, int &high) {
    if (low > high) {
        const int held = low;
        low = high;
        high = held;
    }
}

// A thread makes one comparison of a bitonic merge, between keys that are `distance` apart.
__global__ void bitonic_step(int *out, const int *in, int distance) {
    const int i = 2 * thread_x() - (thread_x() & (distance - 1));
    const int a = in[i], b = in[i + distance];
    out[i] = min(a, b);
    out[i + distance] = max(a, b);
}

// A block sorts SIZE keys in shared memory by a bitonic network, with a thread for each pair.
template <int SIZE> __global__ void bitonic_shared(int *out, const int *in) {
    __shared__ int keys[SIZE];
    for (int i = threadIdx.x; i < SIZE; i += SIZE / 2)
        keys[i] = in[blockIdx.x * SIZE + i];
    for (int span = 2; span <= SIZE; span *= 2) {
        for (int distance = span / 2; distance > 0; distance /= 2) {
            __syncthreads(); // a step reads what the step before wrote
            const int i = 2 * threadIdx.x - (threadIdx.x & (distance - 1));
            if (i & span)
                order(keys[i + distance], keys[i]);
            else
                order(keys[i], keys[i + distance]);
        }
    }
    __syncthreads(); // below, a thread reads keys that others placed
    for (int i = threadIdx.x; i < SIZE; i += SIZE / 2)
        out[blockIdx.x * SIZE + i] = keys[i];
}

// A warp sorts 32 keys by a bitonic network of shuffles.
__global__ void bitonic_warp(int *out, const int *in) {
    const int lane = threadIdx.x % 32;
    int key = in[thread_x()];
    for (int span = 2; span <= 32; span *= 2) {
        for (int distance = span / 2; distance > 0; distance /= 2) {
            const int other = __shfl_xor_sync(ALL_LANES, key, distance);
            key = !(lane & span) == !(lane & distance) ? min(key, other) : max(key, other);
        }
    }
    out[thread_x()] = key;
}

// A block sorts SIZE keys in shared memory by odd-even transposition, with a thread for each pair.
template <int SIZE> __global__ void odd_even(int *out, const int *in) {
    __shared__ int keys[SIZE];
    for (int i = threadIdx.x; i < SIZE; i += SIZE / 2)
        keys[i] = in[blockIdx.x * SIZE + i];
    for (int phase = 0; phase < SIZE; phase++) {
        __syncthreads(); // a phase reads what the phase before wrote
        const int i = 2 * threadIdx.x + phase % 2;
        if (i + 1 < SIZE)
            order(keys[i], keys[i + 1]);
    }
    __syncthreads(); // below, a thread reads keys that others placed
    for (int i = threadIdx.x; i < SIZE; i += SIZE / 2)
        out[blockIdx.x * SIZE + i] = keys[i];
}

// A thread counts the keys that go before its own, from global memory.
__global__ void rank_global(int *out, const int *in, int n) {
    const int i = thread_x(), key = in[i];
    int rank = 0;
    for (int j = 0; j < n; j++)
        rank += in[j] < key || (in[j] == key && j < i);
    out[rank] = key;
}

// A block sorts SIZE keys by counting ranks in shared memory.
template <int SIZE> __global__ void rank_shared(int *out, const int *in) {
    __shared__ int keys[SIZE];
    const int key = in[thread_x()];
    keys[threadIdx.x] = key;
    __syncthreads(); // below, every thread reads all of the keys
    int rank = 0;
    for (int j = 0; j < SIZE; j++)
        rank += keys[j] < key || (keys[j] == key && j < threadIdx.x);
    out[blockIdx.x * SIZE + rank] = key;
}

// A thread sorts SIZE consecutive keys by insertion, in an array of its own.
template <int SIZE> __global__ void insertion(int *out, const int *in) {
    int keys[SIZE];
    for (int i = 0; i < SIZE; i++) {
        const int key = in[thread_x() * SIZE + i];
        int j = i;
        for (; j > 0 && keys[j - 1] > key; j--)
            keys[j] = keys[j - 1];
        keys[j] = key;
    }
    for (int i = 0; i < SIZE; i++)
        out[thread_x() * SIZE + i] = keys[i];
}

// A thread finds its key's place in the merge of two sorted halves, by a binary search of the other
// half.
__global__ void merge(int *out, const int *in, int half) {
    const bool is_second = thread_x() >= half;
    const int *other = is_second ? in : in + half;
    const int key = in[thread_x()];
    int low = 0, high = half;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (other[middle] < key + is_second)
            low = middle + 1;
        else
            high = middle;
    }
    out[thread_x() - is_second * half + low] = key;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(1 << 24, 4096);
    input<int> in(n, [](int) { return random_bits() >> 8; });
    output out(n * sizeof(int));

    const auto run_step = [&](int distance, int threads) {
        out.expect<int>(n, 0, [&](int i) {
            return i & distance ? std::max(in[i], in[i ^ distance])
                                : std::min(in[i], in[i ^ distance]);
        });
        run(bitonic_step, cover(n / 2, threads), out, in, distance);
    };
    run_step(1, 256);
    run_step(n / 4, 512);

    const auto expect_sorted = [&](int count, int size) {
        std::vector<int> keys(in.host.begin(), in.host.begin() + (is_checking ? count : 0));
        for (auto first = keys.begin(); first != keys.end(); first += size)
            std::sort(first, first + size);
        out.expect<int>(count, 0, [keys](int i) { return keys[i]; });
    };
    expect_sorted(n, 8);
    run(insertion<8>, cover(n / 8, 128), out, in);
    expect_sorted(n, 32);
    run(bitonic_warp, cover(n, 256), out, in);
    expect_sorted(n, 64);
    run(insertion<64>, cover(n / 64, 64), out, in);
    run(odd_even<64>, cover(n / 2, 32), out, in);
    expect_sorted(n, 256);
    run(bitonic_shared<256>, cover(n / 2, 128), out, in);
    run(rank_shared<256>, cover(n, 256), out, in);
    expect_sorted(n / 4, 1024);
    run(odd_even<1024>, cover(n / 8, 512), out, in);
    expect_sorted(n, 2048);
    run(bitonic_shared<2048>, cover(n / 2, 1024), out, in);
    const int few = sized(49152, 512);
    expect_sorted(few, few);
    run(rank_global, cover(few, 128), out, in, few);

    in.fill([&, key = 0](int i) mutable {
        key = i == n / 2 ? 0 : key + random_bits() % 16;
        return key;
    });
    expect_sorted(n, n);
    run(merge, cover(n, 256), out, in, n / 2);
}
