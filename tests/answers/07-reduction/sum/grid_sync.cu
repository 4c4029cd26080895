// One cooperative launch does it all. The first thread clears the output with a plain store, the
// grid synchronises, and then each warp adds its total to the output.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

constexpr int THREADS = 256;

// A thread owns elements that are a grid's width apart.
__global__ void sum_kernel(float *out, const float *in, size_t n) {
    const cg::grid_group grid = cg::this_grid();
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    if (grid.thread_rank() == 0)
        *out = 0;
    float total = 0;
    for (size_t i = grid.thread_rank(); i < n; i += grid.size())
        total += in[i];
    for (int offset = 16; offset > 0; offset /= 2)
        total += warp.shfl_down(total, offset);
    grid.sync(); // no warp adds to the output before it is cleared
    if (warp.thread_rank() == 0)
        atomicAdd(out, total);
}

extern "C" void sum(float *out, const float *in, size_t n) {
    int sms = 0;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    void *arguments[] = {&out, &in, &n};
    cudaLaunchCooperativeKernel((const void *)sum_kernel, sms, THREADS, arguments);
}
