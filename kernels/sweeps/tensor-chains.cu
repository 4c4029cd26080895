// Lab 12: the rate of mma.sync in fp16 by the warps on an SM and the chains in a warp. Prints CSV.
#include "kernels/support/tensor_problems.cuh"
#include "solutions/12-tensor-peak/mma_fp16.cu"

// As the lab's kernel, but with one block for each SM, and CHAINS tiles in a row of c.
template <int CHAINS>
__global__ void __launch_bounds__(1024)
    multiply(float *c, const __half *a, const __half *b, int steps) {
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    const size_t row = grid_thread() / 32 * 16 + g;
    const unsigned a_part[4] = {load_word(a, row, t), load_word(a, row + 8, t),
                                load_word(a, row, t + 4), load_word(a, row + 8, t + 4)};
    unsigned b_parts[CHAINS][2];
    for (int tile = 0; tile < CHAINS; tile++)
        for (int i = 0; i < 2; i++)
            b_parts[tile][i] = load_word(b, 8 * tile + g, t + 4 * i);
    float sums[CHAINS][4] = {};
#pragma unroll 16
    for (int step = 0; step < steps; step++)
        for (int tile = 0; tile < CHAINS; tile++)
            mma(sums[tile], a_part, b_parts[tile]);
    for (int tile = 0; tile < CHAINS; tile++)
        for (int i = 0; i < 4; i++)
            c[(row + i / 2 * 8) * 8 * CHAINS + 8 * tile + 2 * t + i % 2] = sums[tile][i];
}

// A launch this small is brief, so the timed one has more steps than can be checked exactly.
template <int CHAINS> static void measure(int warps) {
    constexpr int LONGER = 32;
    const int blocks = card().multiProcessorCount;
    const product_problem<__half> p = {16 * warps * blocks, 8 * CHAINS, K, 4096};
    multiply<CHAINS><<<blocks, 32 * warps>>>(p.out, p.a, p.b, p.steps);
    verify(p, "mma.sync");
    const clocked_time run = median_with_clock(
        [&] { multiply<CHAINS><<<blocks, 32 * warps>>>(p.out, p.a, p.b, LONGER * p.steps); });
    printf("%d,%d,", warps, CHAINS);
    print_share_of_tensor_peak(LONGER * p.flops, run);
}

int main() {
    print_origin("make -s sweep-tensor-chains");
    puts("warps_per_sm,chains,tflops,clock_mhz,percent_of_peak");
    for (int warps : {1, 4, 8, 16, 24}) {
        measure<1>(warps);
        measure<2>(warps);
        measure<4>(warps);
    }
}
