// Lab 09: the pipeline's three kernels one by one, together, and fused in three ways. Prints CSV.
#include "kernels/support/signals.cuh"
#include "kernels/support/timing.cuh"

namespace starter {
#define motion in_three
#include "labs/09-results-per-second/motion.cu"
#undef motion
} // namespace starter

namespace tiled {
#define motion by_tiles
#include "solutions/09-results-per-second/alternatives/tile/motion.cu"
#undef motion
} // namespace tiled

#include "solutions/09-results-per-second/motion.cu"

__global__ void one_each(float *out, const float *a, const float *b) {
    const size_t i = grid_thread();
    const float smoothed =
        0.25f * (a[i] - b[i]) + 0.5f * (a[i + 1] - b[i + 1]) + 0.25f * (a[i + 2] - b[i + 2]);
    out[i] = smoothed * smoothed;
}

template <typename Work>
static void report(size_t n, const char *what, int flops_each, int bytes_each, Work work) {
    const double time_ms = median_ms(work);
    printf("%s,%d,%d,%.4f,%.0f,%.0f\n", what, flops_each, bytes_each, time_ms,
           billions_per_second((double)bytes_each * n, time_ms), millions_per_second(n, time_ms));
}

int main() {
    const motion_problem p = {1 << 26};
    const size_t n = p.n, blocks = starter::blocks_for(n);
    float *d = starter::scratch_for(n + 2);
    const auto whole = [&](const char *what, int flops_each, int bytes_each, auto work) {
        fill_with_nan(p.out, n);
        report(n, what, flops_each, bytes_each, work);
        verify(p, what);
    };

    print_origin("make -s sweep-motion-stages");
    puts("kernels,flops_per_result,bytes_per_result,time_ms,gb_per_s,mresults_per_s");
    whole("all three", 7, 28, [&] { starter::in_three(p.out, p.a, p.b, n); });
    report(n, "subtract", 1, 12, [&] { starter::subtract<<<blocks, THREADS>>>(d, p.a, p.b, n); });
    report(n, "smooth", 5, 8, [&] { starter::smooth<<<blocks, THREADS>>>(p.out, d, n); });
    report(n, "square", 1, 8, [&] { starter::square<<<blocks, THREADS>>>(p.out, n); });
    whole("fused with 1 result a thread", 9, 12,
          [&] { one_each<<<n / THREADS, THREADS>>>(p.out, p.a, p.b); });
    whole("fused with 4 results a thread", 9, 12, [&] { motion(p.out, p.a, p.b, n); });
    whole("fused through shared memory", 6, 12, [&] { tiled::by_tiles(p.out, p.a, p.b, n); });
}
