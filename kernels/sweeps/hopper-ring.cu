// Lab 14: the rate of a TMA and wgmma GEMM by the stages in its ring, the groups of products that a
// consumer leaves running, the order of the blocks, and the depth k. Prints CSV.
// Needs sm_90a.
#include "kernels/support/tensor_problems.cuh"
#include "solutions/14-hopper/hopper_gemm.cu"

enum { DOWN, ACROSS }; // c, from one block to the next

// As the lab's kernel, but it uses only USED of the ring's stages.
template <int USED, int PENDING, int ORDER>
__global__ void __launch_bounds__(THREADS)
    product(float *c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
            int m, int n, int k) {
    extern __shared__ __align__(1024) ring rings[];
    ring &shared = rings[0];
    if (threadIdx.x < USED) {
        init_barrier(&shared.full[threadIdx.x], 1);
        init_barrier(&shared.empty[threadIdx.x], CONSUMER_WARPS);
        publish();
    }
    __syncthreads(); // the barriers are set up

    const int top = (ORDER == DOWN ? blockIdx.x : blockIdx.y) * M;
    const int left = (ORDER == DOWN ? blockIdx.y : blockIdx.x) * N;
    if (threadIdx.x < 32 * CONSUMER_WARPS) {
        float sums[N / 8][4] = {};
        pin(sums);
        for (int phase = 0; phase < k / DEPTH; phase++) {
            const stage &tiles = shared.stages[phase % USED];
            await_round(&shared.full[phase % USED], phase / USED);
            begin_products();
            for (int chunk = 0; chunk < CHUNKS; chunk += 2)
                start_product(sums, &tiles.a[threadIdx.x / 128 * 64][chunk], &tiles.b[0][chunk]);
            commit_products();
            await_products<PENDING>();
            if (phase >= PENDING && threadIdx.x % 32 == 0)
                arrive(&shared.empty[(phase - PENDING) % USED]);
        }
        await_products<0>();
        pin(sums);
        store(c, sums, top, left, m, n);
    } else if (threadIdx.x % 32 == 0) {
        for (int phase = 0; phase < k / DEPTH; phase++) {
            uint64_t *full = &shared.full[phase % USED];
            if (phase >= USED)
                await_round(&shared.empty[phase % USED], phase / USED - 1);
            arrive_expecting(full, sizeof(stage));
            start_load(shared.stages[phase % USED].a, &a, top, phase * DEPTH, full);
            start_load(shared.stages[phase % USED].b, &b, left, phase * DEPTH, full);
        }
    }
}

template <int USED, int PENDING, int ORDER = DOWN>
static void measure(const product_problem<__half> &p) {
    const auto kernel = product<USED, PENDING, ORDER>;
    CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(ring)));
    const CUtensorMap a = map_matrix(p.a, p.rows, p.k, M), b = map_matrix(p.b, p.cols, p.k, N);
    const dim3 grid = ORDER == DOWN ? dim3(p.rows / M, p.cols / N) : dim3(p.cols / N, p.rows / M);
    const double time_ms = median_ms(
        [&] { kernel<<<grid, THREADS, sizeof(ring)>>>(p.out, a, b, p.rows, p.cols, p.k); });
    verify(p, "hopper_gemm");
    printf("%d,%d,%s,%d,%.1f,%.1f\n", USED, PENDING, ORDER == DOWN ? "down" : "across", p.k,
           1000 * time_ms, billions_per_second(p.flops, time_ms) / 1000);
}

int main() {
    require_capability(90, 90);
    const product_problem<__half> p = {4096, 4096, 4096};
    print_origin("make -s sweep-hopper-ring");
    puts("stages,groups_left_running,order,k,time_us,tflops");
    measure<1, 0>(p);
    measure<2, 0>(p);
    measure<3, 0>(p);
    measure<4, 0>(p);
    measure<2, 1>(p);
    measure<3, 1>(p);
    measure<4, 1>(p);
    measure<4, 0, ACROSS>(p);
    for (int k : {64, 512, 1024, 2048})
        measure<4, 0>({4096, 4096, k});
}
