// Lab 09: five ways to the same window sums, by the window's width. Prints CSV.
#include "kernels/support/signals.cuh"
#include "kernels/support/timing.cuh"

namespace starter {
#define window_sum by_adding
#include "labs/09-results-per-second/window_sum.cu"
#undef window_sum
} // namespace starter

namespace running {
#define window_sum by_sliding
#include "solutions/09-results-per-second/alternatives/running-sum/window_sum.cu"
#undef window_sum
} // namespace running

namespace reference {
#include "solutions/09-results-per-second/window_sum.cu"
}

constexpr int THREADS = 256, WIDEST = 256;
constexpr int TILE = 4 * THREADS; // results of a block that adds from shared memory
constexpr int RUN = 256;          // results of a thread that slides through global memory

__global__ void add_from_shared(float *out, const float *in, int w) {
    __shared__ float cells[TILE + WIDEST];
    const size_t first = (size_t)blockIdx.x * TILE;
    for (int cell = threadIdx.x; cell < TILE + w - 1; cell += THREADS)
        cells[cell] = in[first + cell];
    __syncthreads(); // a window's cells were loaded by other threads
    for (int cell = threadIdx.x; cell < TILE; cell += THREADS) {
        float total = 0;
        for (int j = 0; j < w; j++)
            total += cells[cell + j];
        out[first + cell] = total;
    }
}

// As one would on a CPU.
__global__ void slide_through_global(float *out, const float *in, int w) {
    const size_t first = grid_thread() * RUN;
    float total = 0;
    for (int j = 0; j < w; j++)
        total += in[first + j];
    out[first] = total;
    for (size_t i = first + 1; i < first + RUN; i++) {
        total += in[i + w - 1] - in[i - 1];
        out[i] = total;
    }
}

template <typename Work>
static void report(const window_problem &p, const char *method, double flops_each, Work work) {
    const double time_ms = median_ms(work);
    verify(p, method);
    printf("%s,%d,%.2f,%.4f,%.0f,%.0f\n", method, p.w, flops_each, time_ms,
           billions_per_second(flops_each * p.n, time_ms), millions_per_second(p.n, time_ms));
}

static double sliding_flops(int w, int run) {
    return (w + 2.0 * (run - 1)) / run;
}

// A thread adds its run twice, but for the last cell. In sum_before it adds 5 times in its warp,
// 3.5 times on average for the warps before, and subtracts once. Then there is one for each result.
static double prefix_flops() {
    return (2 * reference::EACH - 1 + 9.5) * reference::THREADS / reference::RESULTS + 1;
}

int main() {
    window_problem p = {1 << 26, WIDEST};
    print_origin("make -s sweep-window-methods");
    puts("method,w,flops_per_result,time_ms,gflops,mresults_per_s");
    for (p.w = 2; p.w <= WIDEST; p.w *= 2) {
        report(p, "add each window", p.w, [&] { starter::by_adding(p.out, p.in, p.w, p.n); });
        report(p, "add each window in shared memory", p.w,
               [&] { add_from_shared<<<p.n / TILE, THREADS>>>(p.out, p.in, p.w); });
        report(p, "running sum in global memory", sliding_flops(p.w, RUN),
               [&] { slide_through_global<<<p.n / RUN / THREADS, THREADS>>>(p.out, p.in, p.w); });
        report(p, "running sum in shared memory", sliding_flops(p.w, running::EACH),
               [&] { running::by_sliding(p.out, p.in, p.w, p.n); });
        report(p, "prefix sums", prefix_flops(),
               [&] { reference::window_sum(p.out, p.in, p.w, p.n); });
    }
}
