// Lab 09: what each of six flaws costs the prefix-sum kernel, one at a time. Prints CSV.
#include "kernels/support/signals.cuh"
#include "kernels/support/timing.cuh"
#include "solutions/09-results-per-second/window_sum.cu"

enum flaw { NONE, UNCOALESCED, DIVERGENT, CONFLICTS, MORE_FLOPS };

// The two kinds round differently, so the compiler cannot join them. The sums are exact in both.
template <int LENGTH, bool IS_ODD> __device__ void scan_run(float *run, float prefix) {
    for (int j = 0; j < LENGTH; j++) {
        const float value = run[j];
        run[j] = prefix;
        prefix = IS_ODD ? __fadd_rn(prefix, value) : __fadd_rz(prefix, value);
    }
}

// The reference, with one thing changed. `one` is 1, which the compiler cannot know.
template <flaw FLAW, int LENGTH = FLAW == CONFLICTS ? 16 : EACH>
__global__ void flawed(float *out, const float *in, int w, size_t n, float one) {
    constexpr int STORES = LENGTH - WIDEST / THREADS;
    __shared__ float cells[THREADS * LENGTH];
    const size_t first = (size_t)blockIdx.x * STORES * THREADS;
    const int t = threadIdx.x;

    for (int j = 0; j < LENGTH; j++) {
        const int cell = FLAW == UNCOALESCED ? t * LENGTH + j : j * THREADS + t;
        cells[cell] = first + cell < n + w - 1 ? in[first + cell] : 0;
    }
    __syncthreads(); // a run's cells were loaded by other threads

    float *run = &cells[t * LENGTH], total = 0;
    for (int j = 0; j < LENGTH; j++)
        total += run[j];
    const float prefix = sum_before(total);
    if (FLAW == DIVERGENT && t % 2 == 0)
        scan_run<LENGTH, false>(run, prefix);
    else
        scan_run<LENGTH, true>(run, prefix);
    __syncthreads(); // a result's two prefix sums were written by other threads

    for (int j = 0; j < LENGTH; j++) {
        const int cell = FLAW == UNCOALESCED ? t * LENGTH + j : j * THREADS + t;
        if (cell >= STORES * THREADS || first + cell >= n)
            continue;
        float result = cells[cell + w] - cells[cell];
        for (int extra = 0; FLAW == MORE_FLOPS && extra < 11; extra++)
            result *= one;
        out[first + cell] = result;
    }
}

// Shared memory that a launch asks for and never uses keeps other blocks off the SM, as a kernel's
// registers would.
template <flaw FLAW> static void launch(const window_problem &p, const float *in, int idle_bytes) {
    const size_t results = FLAW == CONFLICTS ? 16 * THREADS - WIDEST : RESULTS;
    flawed<FLAW><<<(p.n + results - 1) / results, THREADS, idle_bytes>>>(p.out, in, p.w, p.n, 1);
}

template <typename Work> static void report(const window_problem &p, const char *name, Work work) {
    const double time_ms = median_ms(work);
    verify(p, name);
    printf("%s,%.4f,%.0f\n", name, time_ms, millions_per_second(p.n, time_ms));
}

int main() {
    const window_problem p = {1 << 26, WIDEST};
    const size_t length = p.n + p.w - 1;
    float *copy = new_output<float>(length);
    const int half_an_sm = (int)card().sharedMemPerMultiprocessor / 2;
    CHECK(cudaFuncSetAttribute(flawed<NONE>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               half_an_sm));

    print_origin("make -s sweep-window-flaws");
    puts("flaw,time_ms,mresults_per_s");
    report(p, "none", [&] { launch<NONE>(p, p.in, 0); });
    report(p, "uncoalesced loads and stores", [&] { launch<UNCOALESCED>(p, p.in, 0); });
    report(p, "8 warps on an SM", [&] { launch<NONE>(p, p.in, half_an_sm); });
    report(p, "twice the bytes", [&] {
        CHECK(cudaMemcpyAsync(copy, p.in, length * sizeof(float), cudaMemcpyDeviceToDevice));
        launch<NONE>(p, copy, 0);
    });
    report(p, "a branch that splits each warp", [&] { launch<DIVERGENT>(p, p.in, 0); });
    report(p, "16-way bank conflicts", [&] { launch<CONFLICTS>(p, p.in, 0); });
    report(p, "four times the FLOPs", [&] { launch<MORE_FLOPS>(p, p.in, 0); });
}
