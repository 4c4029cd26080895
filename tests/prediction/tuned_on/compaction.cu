// Filtering, run lengths, the largest few, and searching. Every grid covers its input exactly.
#include "../program.cuh"

#include <algorithm>

// A thread whose value is below the limit takes a place for it with an atomic.
__global__ void filter_atomic(int *out, const int *in, int limit, int *count) {
    const int value = in[thread_x()];
    if (value < limit)
        out[atomicAdd(count, 1)] = value;
}

// A warp votes on its values, and takes places for those that pass with one atomic.
__global__ void filter_ballot(int *out, const int *in, int limit, int *count, int n) {
    const int lane = threadIdx.x % 32;
    for (int i = thread_x(); i < n; i += grid_threads()) {
        const int value = in[i];
        const unsigned votes = __ballot_sync(ALL_LANES, value < limit);
        int base = 0;
        if (lane == 0 && votes)
            base = atomicAdd(count, __popc(votes));
        base = __shfl_sync(ALL_LANES, base, 0);
        if (value < limit)
            out[base + __popc(votes & ((1u << lane) - 1))] = value;
    }
}

// A block of 256 gathers what passes of 2,048 values in shared memory, and copies that out.
__global__ void filter_staged(int *out, const int *in, int limit, int *count) {
    __shared__ int kept[2048], size, base;
    if (threadIdx.x == 0)
        size = 0;
    __syncthreads(); // nobody may count before the size is cleared
    for (int i = threadIdx.x; i < 2048; i += 256) {
        const int value = in[blockIdx.x * 2048 + i];
        if (value < limit)
            kept[atomicAdd(&size, 1)] = value;
    }
    __syncthreads(); // the size must be final
    if (threadIdx.x == 0)
        base = atomicAdd(count, size);
    __syncthreads(); // everyone reads the base
    for (int i = threadIdx.x; i < size; i += 256)
        out[base + i] = kept[i];
}

// A warp packs the results of its 32 tests into one word.
__global__ void pack_flags(unsigned *out, const int *in, int limit) {
    const unsigned votes = __ballot_sync(ALL_LANES, in[thread_x()] < limit);
    if (threadIdx.x % 32 == 0)
        out[thread_x() / 32] = votes;
}

// A thread at the head of a run of equal values walks to its end, and stores its length.
__global__ void run_lengths(int *out, const int *in, int n) {
    const int i = thread_x();
    int length = 0;
    if (i == 0 || in[i - 1] != in[i])
        while (i + length < n && in[i + length] == in[i])
            length++;
    out[i] = length;
}

// A thread writes out one run.
__global__ void expand_runs(int *out, const int *starts) {
    const int r = thread_x();
    for (int i = starts[r]; i < starts[r + 1]; i++)
        out[i] = r;
}

// A thread keeps the 8 largest of one row in order, by insertion.
__global__ void top_by_insertion(int *out, const int *in, int width) {
    int best[8] = {};
    for (int j = 0; j < width; j++) {
        const int value = in[thread_x() * width + j];
        if (value <= best[7])
            continue;
        int place = 7;
        for (; place > 0 && best[place - 1] < value; place--)
            best[place] = best[place - 1];
        best[place] = value;
    }
    for (int j = 0; j < 8; j++)
        out[thread_x() * 8 + j] = best[j];
}

// A warp holds a row of 256 distinct values in registers, and takes its maximum out 8 times.
__global__ void top_by_rounds(int *out, const int *in) {
    const int row = thread_x() / 32, lane = threadIdx.x % 32;
    int values[8];
    for (int j = 0; j < 8; j++)
        values[j] = in[row * 256 + 32 * j + lane];
    for (int round = 0; round < 8; round++) {
        int most = 0;
        for (int j = 0; j < 8; j++)
            most = max(most, values[j]);
        most = reduce<32>(most, [](int a, int b) { return max(a, b); });
        for (int j = 0; j < 8; j++)
            values[j] = values[j] == most ? 0 : values[j];
        if (lane == 0)
            out[row * 8 + round] = most;
    }
}

__device__ inline int lower_bound(const int *sorted, int size, int key) {
    int low = 0, high = size;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A thread finds one key's place in a sorted array in global memory.
__global__ void search(int *out, const int *keys, const int *sorted, int size) {
    out[thread_x()] = lower_bound(sorted, size, keys[thread_x()]);
}

// A block copies 1,024 bounds to shared memory, and strides over the keys to find their buckets.
__global__ void bucketize(int *out, const int *keys, const int *bounds, int n) {
    __shared__ int table[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x)
        table[i] = bounds[i];
    __syncthreads(); // every thread searches the whole table
    for (int i = thread_x(); i < n; i += grid_threads())
        out[i] = lower_bound(table, 1024, keys[i]);
}

// Says that the cases from here on write the values below the limit, in any order.
static void expect_filtered(output &out, const input<int> &in, int limit) {
    out.compare = [&out, &in, limit] {
        std::vector<int> wanted;
        for (const int value : in.host)
            if (value < limit)
                wanted.push_back(value);
        std::vector<int> got(wanted.size());
        CHECK(cudaMemcpy(got.data(), out.device, got.size() * sizeof(int), cudaMemcpyDeviceToHost));
        if (std::is_permutation(got.begin(), got.end(), wanted.begin()))
            return;
        fprintf(stderr, "case %d: the wrong values were kept\n", cases_run);
        exit(1);
    };
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(1 << 24, 8192), range = 1 << 30, runs = n / 16, rows = n / 256;
    // The low bits make the values of a row distinct.
    const input<int> in(n, [&](int i) { return (random_bits() % range & ~255) | i % 256; });
    int end = 0, current = 0;
    const input<int> starts(runs + 1, [&](int) {
        const int start = end;
        end += 1 + random_bits() % 16;
        return start;
    });
    const input<int> repeated(n, [&](int) { return current += random_bits() % 8 == 0; });
    const input<int> sorted(runs, [&](int i) { return i * (range / runs); }),
        bounds(1024, [](int i) { return i << 20; });
    const counters count(sizeof(int));
    output out(n * sizeof(int));

    expect_filtered(out, in, range / 100);
    run(filter_atomic, cover(n, 512), out, in, range / 100, count);
    expect_filtered(out, in, range / 2);
    run(filter_atomic, cover(n, 256), out, in, range / 2, count);
    run(filter_ballot, cover(n / 16, 256), out, in, range / 2, count, n);
    run(filter_staged, cover(n / 8, 256), out, in, range / 2, count);
    out.expect<unsigned>(n / 32, 0, [&](int i) {
        unsigned word = 0;
        for (int j = 0; j < 32; j++)
            word |= (unsigned)(in[32 * i + j] < range / 2) << j;
        return word;
    });
    run(pack_flags, cover(n, 256), out, in, range / 2);
    out.expect<int>(n, 0, [&](int i) {
        return i > 0 && repeated[i - 1] == repeated[i]
                   ? 0
                   : std::count(repeated.host.begin(), repeated.host.end(), repeated[i]);
    });
    run(run_lengths, cover(n, 256), out, repeated, n);
    const auto place = [](const input<int> &array, int key) {
        return std::lower_bound(array.host.begin(), array.host.end(), key) - array.host.begin();
    };
    out.expect<int>(starts[runs], 0, [&](int i) { return place(starts, i + 1) - 1; });
    run(expand_runs, cover(runs, 128), out, starts);
    out.expect<int>(rows * 8, 0, [&](int i) {
        std::vector<int> row(&in[i / 8 * 256], &in[i / 8 * 256] + 256);
        std::sort(row.rbegin(), row.rend());
        return row[i % 8];
    });
    run(top_by_insertion, cover(rows, sized(128, 32)), out, in, 256);
    run(top_by_rounds, cover(rows * 32, 256), out, in);
    out.expect<int>(n / 4, 0, [&](int i) { return place(sorted, in[i]); });
    run(search, cover(n / 4, 256), out, in, sorted, runs);
    out.expect<int>(n, 0, [&](int i) { return place(bounds, in[i]); });
    run(bucketize, cover(n / 16, 512), out, in, bounds, n);
}
