// The softmax of each row of a row-major matrix, for any finite values and any rows, cols >= 1.
// Needs sm_90.
//
// A row stays in registers between its read and its write. A long row is shared by a cluster of
// small blocks. An SM then holds parts of several rows, and some of them always have loads in
// flight. Only a row that no cluster can hold is read twice.
#include <float.h>
#include <math.h>
#include <stdint.h>

#include "kernels/support/prefetch.cuh"
#include "kernels/support/tiling.cuh"
#include "kernels/support/tma.cuh"

constexpr int WARP = 32;
constexpr int EACH = 32;           // elements of a thread
constexpr int BEST_THREADS = 256;  // in a block, unless a row needs more
constexpr int MOST_THREADS = 1024; // in a block
constexpr int MOST_BLOCKS = 8;     // in a cluster

// WIDTH neighbouring floats that move with one load or store.
template <int WIDTH> struct alignas(WIDTH * sizeof(float)) floats { float at[WIDTH]; };

// The largest of some elements, and the sum of exp(x - max) over them.
struct alignas(8) summary {
    float max = -FLT_MAX, sum = 0;
};

__device__ inline summary merged(summary a, summary b) {
    const float max = fmaxf(a.max, b.max);
    return {max, a.sum * __expf(a.max - max) + b.sum * __expf(b.max - max)};
}

// Returns the summary of the whole warp's elements, in every lane.
__device__ inline summary warp_summary(summary own) {
    summary all = own;
    for (int offset = WARP / 2; offset > 0; offset /= 2)
        all.max = fmaxf(all.max, __shfl_xor_sync(~0u, all.max, offset));
    all.sum *= __expf(own.max - all.max);
    for (int offset = WARP / 2; offset > 0; offset /= 2)
        all.sum += __shfl_xor_sync(~0u, all.sum, offset);
    return all;
}

// Where the summaries of all the warps of a row arrive.
struct mailbox {
    float2 summaries[MOST_BLOCKS * MOST_THREADS / WARP];
    uint64_t full;
};

// Returns the summary of the row. Each warp sends its own to each block of the cluster, so a block
// waits only for its mailbox. `warp` is counted through the cluster.
template <bool IN_CLUSTER>
__device__ summary row_summary(summary own, mailbox &box, int warp, int blocks) {
    const int lane = threadIdx.x % WARP;
    const summary sent = warp_summary(own);
    if constexpr (IN_CLUSTER) {
        asm volatile("barrier.cluster.wait;" ::: "memory"); // every mailbox has been set up
        if (lane < blocks)
            asm volatile(
                "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f32"
                " [%0], {%2, %3}, [%1];" ::"r"(address_in_block(&box.summaries[warp], lane)),
                "r"(address_in_block(&box.full, lane)), "f"(sent.max), "f"(sent.sum)
                : "memory");
        await_phase(&box.full, 0);
    } else {
        if (lane == 0)
            box.summaries[warp] = {sent.max, sent.sum};
        __syncthreads(); // below, each warp reads what the other warps wrote
    }
    summary row;
#pragma unroll 1
    for (int i = lane; i < blocks * blockDim.x / WARP; i += WARP)
        row = merged(row, {box.summaries[i].x, box.summaries[i].y});
    return warp_summary(row);
}

// A cluster of `blocks` blocks owns one row, a warp owns WARP * EACH consecutive elements of it,
// and a thread keeps EACH of those in registers. cols is a multiple of WIDTH.
template <int WIDTH, bool IN_CLUSTER>
__global__ void __launch_bounds__(MOST_THREADS)
    softmax_kernel(float *out, const float *in, int cols, int blocks) {
    __shared__ mailbox box;
    const float *end = in + (size_t)(gridDim.x / blocks) * cols;
    const int warp = (blockIdx.x % blocks * blockDim.x + threadIdx.x) / WARP;
    const int first = warp * WARP * EACH + threadIdx.x % WARP * WIDTH;
    in += (size_t)(blockIdx.x / blocks) * cols + first;
    out += (size_t)(blockIdx.x / blocks) * cols + first;

    // Past the end of the row a value is -INFINITY, whose exp is 0.
    floats<WIDTH> values[EACH / WIDTH];
#pragma unroll
    for (int j = 0; j < EACH / WIDTH; j++) {
        for (float &value : values[j].at)
            value = -INFINITY;
        if (first + j * WARP * WIDTH < cols)
            values[j] = ((const floats<WIDTH> *)in)[j * WARP];
    }
    if (WIDTH == 4 && threadIdx.x == 0)
        prefetch_ahead(in, min(blockDim.x * EACH, max(cols - first, 0)), end);
    if constexpr (IN_CLUSTER) {
        if (threadIdx.x == 0) {
            init_barrier(&box.full, 1);
            arrive_expecting(&box.full, blocks * blockDim.x / WARP * sizeof(float2));
            asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
        }
        asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
    }

    // With its own maximum, a thread can take the exps while other warps still wait for loads.
    summary own;
#pragma unroll
    for (int i = 0; i < EACH; i++)
        own.max = fmaxf(own.max, values[i / WIDTH].at[i % WIDTH]);
#pragma unroll
    for (int i = 0; i < EACH; i++) {
        float &value = values[i / WIDTH].at[i % WIDTH];
        value = __expf(value - own.max);
        own.sum += value;
    }

    const summary row = row_summary<IN_CLUSTER>(own, box, warp, blocks);
    const float scale = __fdividef(__expf(own.max - row.max), row.sum);
#pragma unroll
    for (int j = 0; j < EACH / WIDTH; j++) {
        for (float &value : values[j].at)
            value *= scale;
        if (first + j * WARP * WIDTH < cols)
            ((floats<WIDTH> *)out)[j * WARP] = values[j];
    }
}

// A block owns one row of any length, and a thread owns every MOST_THREADS-th element of it.
__global__ void __launch_bounds__(MOST_THREADS)
    softmax_two_passes(float *__restrict__ out, const float *__restrict__ in, int cols) {
    __shared__ mailbox box;
    in += (size_t)blockIdx.x * cols;
    out += (size_t)blockIdx.x * cols;
    summary own;
    for (int col = threadIdx.x; col < cols; col += MOST_THREADS)
        own = merged(own, {in[col], 1});
    const summary row = row_summary<false>(own, box, threadIdx.x / WARP, 1);
    for (int col = threadIdx.x; col < cols; col += MOST_THREADS)
        out[col] = __expf(in[col] - row.max) / row.sum;
}

template <int WIDTH> static void launch(float *out, const float *in, int rows, int cols) {
    const int warps = pieces_of(cols, WARP * EACH);
    const int blocks = min(pieces_of(warps, BEST_THREADS / WARP), MOST_BLOCKS);
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {(unsigned)blocks, 1, 1};
    const cudaLaunchConfig_t config = {.gridDim = (unsigned)rows * blocks,
                                       .blockDim = (unsigned)pieces_of(warps, blocks) * WARP,
                                       .attrs = &cluster,
                                       .numAttrs = blocks > 1};
    cudaLaunchKernelEx(&config,
                       blocks > 1 ? softmax_kernel<WIDTH, true> : softmax_kernel<WIDTH, false>, out,
                       in, cols, blocks);
}

extern "C" void softmax(float *out, const float *in, int rows, int cols) {
    if (cols > MOST_BLOCKS * MOST_THREADS * EACH)
        softmax_two_passes<<<rows, MOST_THREADS>>>(out, in, cols);
    else if (cols % 4 == 0) // every row then starts at a multiple of 16 bytes
        launch<4>(out, in, rows, cols);
    else
        launch<1>(out, in, rows, cols);
}
