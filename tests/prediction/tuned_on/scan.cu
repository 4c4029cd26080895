// Inclusive prefix sums of integers, within segments and over a whole array. The grid has just
// enough threads.
#include "../program.cuh"

// Returns the sum of `value` over the block's threads up to this one, by shuffles.
__device__ int block_scan(int value) {
    __shared__ int of_warp[32];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (int offset = 1; offset < 32; offset *= 2) {
        const int earlier = __shfl_up_sync(ALL_LANES, value, offset);
        value += lane >= offset ? earlier : 0;
    }
    if (lane == 31)
        of_warp[warp] = value;
    __syncthreads(); // below, a warp reads the totals of the warps before it
    return value + reduce<32>(lane < warp ? of_warp[lane] : 0);
}

// Returns the prefix sums of four values that follow a sum of `before`.
__device__ int4 scan_four(int4 v, int before) {
    return make_int4(before + v.x, before + v.x + v.y, before + v.x + v.y + v.z,
                     before + v.x + v.y + v.z + v.w);
}

// A block scans its segment by doubling, with two barriers a step.
template <int THREADS> __global__ void doubling(int *out, const int *in) {
    __shared__ int cells[THREADS];
    cells[threadIdx.x] = in[thread_x()];
    for (int offset = 1; offset < THREADS; offset *= 2) {
        __syncthreads(); // a step reads what the step before wrote
        const int earlier = threadIdx.x >= offset ? cells[threadIdx.x - offset] : 0;
        __syncthreads(); // nobody may write until all have read
        cells[threadIdx.x] += earlier;
    }
    out[thread_x()] = cells[threadIdx.x];
}

// A block of 256 scans 512 values up and down a tree, whose strides cause bank conflicts unless
// PADDED.
template <bool PADDED> __global__ void tree(int *out, const int *in) {
    __shared__ int cells[512 + 16];
    const auto cell = [&](int i) -> int & { return cells[PADDED ? i + i / 32 : i]; };
    for (int i = threadIdx.x; i < 512; i += 256)
        cell(i) = in[blockIdx.x * 512 + i];
    for (int stride = 1; stride < 512; stride *= 2) {
        __syncthreads(); // a level reads what the level before wrote
        const int i = (threadIdx.x + 1) * 2 * stride - 1;
        if (i < 512)
            cell(i) += cell(i - stride);
    }
    for (int stride = 128; stride > 0; stride /= 2) {
        __syncthreads(); // a level reads what the level before wrote
        const int i = (threadIdx.x + 1) * 2 * stride - 1;
        if (i + stride < 512)
            cell(i + stride) += cell(i);
    }
    __syncthreads(); // below, a thread reads sums that others made
    for (int i = threadIdx.x; i < 512; i += 256)
        out[blockIdx.x * 512 + i] = cell(i);
}

// A block scans its segment by shuffles.
__global__ void shuffles(int *out, const int *in) {
    out[thread_x()] = block_scan(in[thread_x()]);
}

// A thread scans a segment by itself.
__global__ void serial(int *out, const int *in, int length) {
    int sum = 0;
    for (int i = thread_x() * length; i < (thread_x() + 1) * length; i++) {
        sum += in[i];
        out[i] = sum;
    }
}

// A block walks along a long segment, and carries the total from one piece to the next.
__global__ void carrying(int *out, const int *in, int length) {
    __shared__ int total;
    int carry = 0;
    for (int i = threadIdx.x; i < length; i += blockDim.x) {
        const int sum = carry + block_scan(in[blockIdx.x * length + i]);
        out[blockIdx.x * length + i] = sum;
        if (threadIdx.x == blockDim.x - 1)
            total = sum;
        __syncthreads(); // every thread needs the last one's sum
        carry = total;
    }
}

// The first of two passes: a block of 256 adds up its tile of 1,024 values.
__global__ void tile_totals(int *out, const int4 *in) {
    const int4 v = in[thread_x()];
    const int total = reduce<256>(v.x + v.y + v.z + v.w);
    if (threadIdx.x == 0)
        out[blockIdx.x] = total;
}

// The second of two passes: a block scans its tile, starting from the sum of the tiles before.
__global__ void finish_tiles(int4 *out, const int4 *in, const int *before) {
    const int4 v = in[thread_x()];
    const int own = v.x + v.y + v.z + v.w;
    out[thread_x()] = scan_four(v, before[blockIdx.x] + block_scan(own) - own);
}

// A tile's state is its sum in the low half, and what that sum covers in the high half.
constexpr unsigned long long OWN_TILE = 1ull << 32, ALL_SO_FAR = 2ull << 32;

// Publishes a tile's total and returns the sum of the tiles before it. One whole warp calls this,
// and looks at 32 tiles at a time.
__device__ int look_back(volatile unsigned long long *states, int tile, int total) {
    const int lane = threadIdx.x % 32;
    if (lane == 0)
        states[tile] = OWN_TILE | (unsigned)total;
    int before = 0;
    unsigned complete = 0;
    for (int other = tile - 1 - lane; complete == 0; other -= 32) {
        unsigned long long state = ALL_SO_FAR;
        do {
            if (other >= 0)
                state = states[other];
        } while (__any_sync(ALL_LANES, state == 0));
        complete = __ballot_sync(ALL_LANES, state >= ALL_SO_FAR);
        before += reduce<32>(complete == 0 || lane < __ffs(complete) ? (int)state : 0);
    }
    if (lane == 0)
        states[tile] = ALL_SO_FAR | (unsigned)(before + total);
    return before;
}

// One pass by decoupled look-back, where a block takes its tile by ticket, so that it waits only
// for blocks that have started.
template <int THREADS, int EACH>
__global__ void one_pass(int4 *out, const int4 *in, int *tickets, unsigned long long *states) {
    __shared__ int tile, before_tile;
    if (threadIdx.x == 0)
        tile = atomicAdd(tickets, 1);
    __syncthreads(); // every thread needs the ticket
    const int first = (tile * THREADS + threadIdx.x) * EACH;
    int4 v[EACH];
    int own = 0;
    for (int e = 0; e < EACH; e++) {
        v[e] = in[first + e];
        own += v[e].x + v[e].y + v[e].z + v[e].w;
    }
    const int so_far = block_scan(own);
    if (threadIdx.x >= THREADS - 32) {
        const int before = look_back(states, tile, __shfl_sync(ALL_LANES, so_far, 31));
        if (threadIdx.x == THREADS - 1)
            before_tile = before;
    }
    __syncthreads(); // every thread needs what the last warp found
    int sum = before_tile + so_far - own;
    for (int e = 0; e < EACH; e++) {
        const int4 sums = scan_four(v[e], sum);
        out[first + e] = sums;
        sum = sums.w;
    }
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(1 << 25, 1 << 14), tiles = n / 1024;
    const input<int> in(n, [](int) { return random_bits() >> 28; });
    output out(n * sizeof(int));

    const auto expect_segments = [&](int length) {
        out.expect<int>(n, 0, [&, length, sum = 0](int i) mutable {
            sum = in[i] + (i % length == 0 ? 0 : sum);
            return sum;
        });
    };
    expect_segments(32);
    run(serial, cover(n / 32, 128), out, in, 32);
    expect_segments(128);
    run(doubling<128>, cover(n, 128), out, in);
    expect_segments(512);
    run(tree<false>, cover(n / 2, 256), out, in);
    run(tree<true>, cover(n / 2, 256), out, in);
    run(shuffles, cover(n, 512), out, in);
    expect_segments(1024);
    run(doubling<1024>, cover(n, 1024), out, in);
    expect_segments(n / 8);
    run(carrying, {dim3(8), dim3(1024)}, out, in, n / 8);
    const int length = sized(1 << 15, 1024);
    expect_segments(length);
    run(carrying, cover(n / length * 256, 256), out, in, length);

    const input<int> before(tiles + 1, [&, sum = 0](int tile) mutable {
        for (int i = 0; tile > 0 && i < 1024; i++)
            sum += in[(tile - 1) * 1024 + i];
        return sum;
    });
    out.expect<int>(tiles, 0, [&](int tile) { return before[tile + 1] - before[tile]; });
    run(tile_totals, cover(n / 4, 256), out, in);
    expect_segments(n);
    run(finish_tiles, cover(n / 4, 256), out, in, before);
    const counters tickets(sizeof(int)), states(n / 512 * sizeof(unsigned long long));
    run(one_pass<128, 1>, cover(n / 4, 128), out, in, tickets, states);
    run(one_pass<256, 4>, cover(n / 16, 256), out, in, tickets, states);
}
