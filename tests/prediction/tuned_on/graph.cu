// Single steps of graph algorithms. Node v has the edges from starts[v] up to starts[v + 1].
#include "../program.cuh"

constexpr int UNSEEN = -1, LEVEL = 2; // the search is going from LEVEL to the next
constexpr float DAMPING = 0.85f;

// A thread whose node is at LEVEL marks its unseen neighbours.
__global__ void bfs_push(int *out, const int *starts, const int *targets, const int *levels) {
    const int v = thread_x();
    if (levels[v] != LEVEL)
        return;
    for (int e = starts[v]; e < starts[v + 1]; e++)
        if (levels[targets[e]] == UNSEEN)
            atomicOr(&out[targets[e]], 1);
}

// Eight lanes take a node from the frontier, claim its unseen neighbours, and queue them.
__global__ void bfs_queue(int *out, const int *starts, const int *targets, const int *levels,
                          const int *frontier, int size, int *claimed, int *queue) {
    if (thread_x() / 8 >= size)
        return;
    const int v = frontier[thread_x() / 8];
    for (int e = starts[v] + threadIdx.x % 8; e < starts[v + 1]; e += 8) {
        const int to = targets[e];
        if (levels[to] == UNSEEN && atomicExch(&claimed[to], 1) == 0) {
            queue[1 + atomicAdd(queue, 1)] = to;
            out[to] = 1;
        }
    }
}

// A thread whose node is unseen looks for a neighbour at LEVEL, and stops at the first.
__global__ void bfs_pull(int *out, const int *starts, const int *targets, const int *levels) {
    const int v = thread_x();
    int level = levels[v];
    for (int e = starts[v]; level == UNSEEN && e < starts[v + 1]; e++)
        if (levels[targets[e]] == LEVEL)
            level = LEVEL + 1;
    out[v] = level;
}

// LANES threads add up the shares of rank that one node's neighbours offer.
template <int LANES>
__global__ void pagerank_pull(float *out, const int *starts, const int *targets,
                              const float *shares) {
    const int v = thread_x() / LANES;
    float sum = 0;
    for (int e = starts[v] + threadIdx.x % LANES; e < starts[v + 1]; e += LANES)
        sum += shares[targets[e]];
    sum = reduce<LANES>(sum);
    if (threadIdx.x % LANES == 0)
        out[v] = 1 - DAMPING + DAMPING * sum;
}

// A thread deals its node's rank out to its neighbours by atomics.
__global__ void pagerank_push(float *out, const int *starts, const int *targets,
                              const float *ranks) {
    const int v = thread_x(), begin = starts[v], end = starts[v + 1];
    const float share = ranks[v] / (end - begin);
    for (int e = begin; e < end; e++)
        atomicAdd(&out[targets[e]], share);
}

// A thread gives its node the highest label among itself and its neighbours.
__global__ void spread_labels(int *out, const int *starts, const int *targets, const int *labels) {
    const int v = thread_x();
    int label = labels[v];
    for (int e = starts[v]; e < starts[v + 1]; e++)
        label = max(label, labels[targets[e]]);
    out[v] = label;
}

// A fixed grid strides over the edges, and hooks the lower of an edge's labels onto the higher.
__global__ void hook_edges(int *out, const int *sources, const int *targets, const int *labels,
                           int edges) {
    for (int e = thread_x(); e < edges; e += grid_threads()) {
        const int a = labels[sources[e]], b = labels[targets[e]];
        if (a != b)
            atomicMax(&out[min(a, b)], max(a, b));
    }
}

// A thread follows its node's parents to the root. No parent is above its child, so this ends.
__global__ void find_roots(int *out, const int *parents) {
    int v = thread_x();
    while (parents[v] != v)
        v = parents[v];
    out[thread_x()] = v;
}

// A thread counts the triangles at its node by merging sorted lists of neighbours.
__global__ void count_triangles(int *out, const int *starts, const int *targets) {
    const int v = thread_x();
    int count = 0;
    for (int e = starts[v]; e < starts[v + 1]; e++) {
        const int u = targets[e];
        for (int i = starts[v], j = starts[u]; i < starts[v + 1] && j < starts[u + 1];) {
            const int a = targets[i], b = targets[j];
            count += a == b;
            i += a <= b;
            j += b <= a;
        }
    }
    out[v] = count;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(1 << 20, 512);
    int edges = 0; // one node in 32 has many
    const input<int> starts(n + 1, [&](int v) {
        const int start = edges;
        if (v < n)
            edges += 1 + random_bits() % (random_bits() % 32 ? 14 : 96);
        return start;
    });
    int node = 0;
    const input<int> sources(edges, [&](int e) {
        node += e == starts[node + 1];
        return node;
    });
    // A node's j-th neighbour is in the j-th slice of the nodes, so that its list is sorted.
    const input<int> targets(edges, [&](int e) {
        const int v = sources[e], slice = n / (starts[v + 1] - starts[v]);
        return (e - starts[v]) * slice + random_bits() % slice;
    });
    const input<int> levels(n, [](int) {
        const int draw = random_bits() % 8;
        return draw <= LEVEL ? draw : UNSEEN;
    });
    const input<int> parents(n, [](int v) { return random_bits() % (v + 1); }),
        labels(n, [&](int) { return random_bits() % n; });
    const input<float> ranks(n, random_real);
    std::vector<int> at_level;
    for (int v = 0; v < n; v++)
        if (levels[v] == LEVEL)
            at_level.push_back(v);
    const int size = at_level.size();
    const input<int> frontier(size, [&](int i) { return at_level[i]; });
    const counters claimed(n * sizeof(int)), queue((n + 1) * sizeof(int));
    output out(n * sizeof(int));
    // Both add up term(e), over the edges that leave v or over those that enter it.
    const auto leaving = [&](int v, auto term) {
        double sum = 0;
        for (int e = starts[v]; e < starts[v + 1]; e++)
            sum += term(e);
        return sum;
    };
    const auto entering = [&](int v, auto term) {
        double sum = 0;
        for (int e = 0; e < edges; e++)
            sum += targets[e] == v ? term(e) : 0;
        return sum;
    };

    out.expect<int>(n, 0, [&](int v) {
        return levels[v] == UNSEEN &&
               entering(v, [&](int e) { return levels[sources[e]] == LEVEL; }) > 0;
    });
    run(bfs_push, cover(n, 256), out, starts, targets, levels);
    run(bfs_queue, cover(8 * size, 128), out, starts, targets, levels, frontier, size, claimed,
        queue);
    out.expect<int>(n, 0, [&](int v) {
        const bool is_near = leaving(v, [&](int e) { return levels[targets[e]] == LEVEL; }) > 0;
        return levels[v] == UNSEEN && is_near ? LEVEL + 1 : levels[v];
    });
    run(bfs_pull, cover(n, 256), out, starts, targets, levels);
    out.expect<float>(n, 1e-5, [&](int v) {
        return 1 - DAMPING + DAMPING * leaving(v, [&](int e) { return ranks[targets[e]]; });
    });
    run(pagerank_pull<1>, cover(n, 128), out, starts, targets, ranks);
    run(pagerank_pull<32>, cover(32 * n, 256), out, starts, targets, ranks);
    out.expect<float>(n, 1e-5, [&](int v) {
        return entering(v, [&](int e) {
            const int u = sources[e];
            return ranks[u] / (starts[u + 1] - starts[u]);
        });
    });
    run(pagerank_push, cover(n, 256), out, starts, targets, ranks);
    out.expect<int>(n, 0, [&](int v) {
        int label = labels[v];
        for (int e = starts[v]; e < starts[v + 1]; e++)
            label = max(label, labels[targets[e]]);
        return label;
    });
    run(spread_labels, cover(n, 512), out, starts, targets, labels);
    out.expect<int>(n, 0, [&](int v) {
        int high = 0;
        for (int e = 0; e < edges; e++) {
            const int a = labels[sources[e]], b = labels[targets[e]];
            if (a != b && min(a, b) == v)
                high = max(high, max(a, b));
        }
        return high;
    });
    run(hook_edges, cover(n / 4, 256), out, sources, targets, labels, edges);
    out.expect<int>(n, 0, [&](int v) {
        while (parents[v] != v)
            v = parents[v];
        return v;
    });
    run(find_roots, cover(n, 256), out, parents);
    out.expect<int>(n, 0, [&](int v) {
        return leaving(v, [&](int e) {
            return leaving(targets[e], [&](int f) {
                return leaving(v, [&](int g) { return targets[f] == targets[g]; });
            });
        });
    });
    run(count_triangles, cover(n, 128), out, starts, targets);
}
