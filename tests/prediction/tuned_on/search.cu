// Searching and merging sorted arrays of ints, whose lengths are powers of two.
#include <algorithm>

#include "../program.cuh"

constexpr int PIVOTS = 1024; // keys that a block keeps in shared memory
constexpr int RUN = 7; // results of a thread in a merge; odd, to spread the runs over the banks

// Returns the number of keys that are less than `wanted`.
__device__ int count_below(const int *keys, int n, int wanted) {
    int low = 0, high = n;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (keys[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Returns how many of the first `count` results of a merge come from a.
__device__ int merge_split(const int *a, int a_count, const int *b, int b_count, int count) {
    int low = max(0, count - b_count), high = min(count, a_count);
    while (low < high) {
        const int middle = (low + high) / 2;
        if (a[middle] <= b[count - 1 - middle])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Writes results `first` to `end` - 1 of a merge.
__device__ void merge_run(int *out, const int *a, int a_count, const int *b, int b_count, int first,
                          int end) {
    int i = merge_split(a, a_count, b, b_count, first), j = first - i;
    for (int at = first; at < end; at++)
        out[at] = j == b_count || (i < a_count && a[i] <= b[j]) ? a[i++] : b[j++];
}

// A thread answers one query by bisection.
__global__ void bisect(int *out, const int *keys, int n, const int *queries) {
    out[thread_x()] = count_below(keys, n, queries[thread_x()]);
}

// A thread answers four queries side by side, with a fixed number of steps and no branch.
__global__ void bisect_four(int4 *out, const int *keys, int n, const int4 *queries) {
    const int4 four = queries[thread_x()];
    const int wanted[] = {four.x, four.y, four.z, four.w};
    int at[4] = {};
    for (int step = n / 2; step > 0; step /= 2)
        for (int j = 0; j < 4; j++)
            at[j] += keys[at[j] + step - 1] < wanted[j] ? step : 0;
    for (int j = 0; j < 4; j++)
        at[j] += keys[at[j]] < wanted[j];
    out[thread_x()] = {at[0], at[1], at[2], at[3]};
}

// A thread answers queries that are a grid's width apart, and takes its first steps in shared
// memory.
__global__ void bisect_pivots(int *out, const int *keys, int n, const int *queries, int count) {
    __shared__ int pivots[PIVOTS];
    const int span = n / PIVOTS;
    for (int i = threadIdx.x; i < PIVOTS; i += blockDim.x)
        pivots[i] = keys[(i + 1) * span - 1];
    __syncthreads(); // below, a thread reads pivots that others loaded
    for (int i = thread_x(); i < count; i += grid_threads()) {
        const int first = count_below(pivots, PIVOTS - 1, queries[i]) * span;
        out[i] = first + count_below(keys + first, span, queries[i]);
    }
}

// A thread answers one query by comparing it with every key.
__global__ void compare_all(int *out, const int *keys, int n, const int *queries) {
    const int wanted = queries[thread_x()];
    int below = 0;
    for (int i = 0; i < n; i++)
        below += keys[i] < wanted;
    out[thread_x()] = below;
}

// A thread places one element of each array, by its rank in the other.
__global__ void merge_by_rank(int *out, const int *a, const int *b, int n) {
    const int i = thread_x();
    out[i + count_below(b, n, a[i])] = a[i];
    out[i + count_below(a, n, b[i] + 1)] = b[i];
}

// A thread merges one run of results, in global memory.
__global__ void merge_by_thread(int *out, const int *a, const int *b, int n, int each) {
    merge_run(out, a, n, b, n, thread_x() * each, (thread_x() + 1) * each);
}

// A block of 256 merges 256 * RUN results in shared memory, and a thread RUN of those.
__global__ void merge_by_block(int *out, const int *a, const int *b, int n) {
    __shared__ int staged[256 * RUN], merged[256 * RUN], splits[2];
    const int first = blockIdx.x * 256 * RUN, count = min(256 * RUN, 2 * n - first),
              t = threadIdx.x;
    if (t < 2)
        splits[t] = merge_split(a, n, b, n, first + t * count);
    __syncthreads(); // below, every thread reads both splits
    const int from_a = splits[1] - splits[0];
    for (int i = t; i < count; i += 256)
        staged[i] = i < from_a ? a[splits[0] + i] : b[first - splits[0] + i - from_a];
    __syncthreads(); // below, a thread reads elements that others loaded
    merge_run(merged, staged, from_a, staged + from_a, count - from_a, min(t * RUN, count),
              min((t + 1) * RUN, count));
    __syncthreads(); // below, a thread stores results that others merged
    for (int i = t; i < count; i += 256)
        out[first + i] = merged[i];
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(1 << 24, 4096), count = sized(1 << 23, 1024), few = sized(4096, 256);
    const auto rising = [](int i) { return 16 * i + random_bits() % 16; };
    const input<int> a(n, rising), b(n, rising);
    const input<int> queries(count, [&](int) { return random_bits() % (16 * n); });
    const input<int> edges(few, [&](int i) { return a[i * (n / few)]; });
    const input<int> levels(128, [&](int i) { return a[i * (n / 128)]; });
    output out(2 * n * sizeof(int));
    const auto ranks = [](const input<int> &keys, const input<int> &wanted) {
        return [&](int i) {
            return std::lower_bound(keys.host.begin(), keys.host.end(), wanted[i]) -
                   keys.host.begin();
        };
    };

    out.expect<int>(count, 0, ranks(a, queries));
    run(bisect, cover(count, 256), out, a, n, queries);
    run(bisect_four, cover(count / 4, 128), out, a, n, queries);
    run(bisect_pivots, {dim3(sized(528, 1)), dim3(512)}, out, a, n, queries, count);
    out.expect<int>(n, 0, ranks(a, b));
    run(bisect, cover(n, 128), out, a, n, b);
    out.expect<int>(count, 0, ranks(edges, queries));
    run(bisect, cover(count, 512), out, edges, few, queries);
    out.expect<int>(count, 0, ranks(levels, queries));
    run(compare_all, cover(count, 256), out, levels, 128, queries);
    // Element i of each array lies between 16 i and 16 i + 15, so the merge takes them in pairs.
    out.expect<int>(
        2 * n, 0, [&](int i) { return i % 2 ? max(a[i / 2], b[i / 2]) : min(a[i / 2], b[i / 2]); });
    run(merge_by_rank, cover(n, 256), out, a, b, n);
    run(merge_by_thread, cover(2 * n / 8, 256), out, a, b, n, 8);
    run(merge_by_thread, cover(2 * n / 128, 64), out, a, b, n, 128);
    run(merge_by_block, cover((2 * n + RUN - 1) / RUN, 256), out, a, b, n);
}
