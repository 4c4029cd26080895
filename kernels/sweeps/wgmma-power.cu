// Lab 14: the rate and the clock of the wgmma peak by its inputs, from a cold start to three
// seconds later. Prints CSV.
// Needs sm_90a.
#include <unistd.h>

#include "kernels/support/tensor_problems.cuh"
#include "solutions/14-hopper/wgmma_peak.cu"

constexpr int STEPS = 512;

// Runs the work without a pause, and measures one run in it at each of the times.
template <typename Work> static void sustain(const char *inputs, double flops, Work work) {
    sleep(2); // the card's power is averaged over time
    double busy_ms = 0;
    for (double next_ms : {0, 30, 100, 300, 1000, 2000, 3000}) {
        while (busy_ms < next_ms)
            busy_ms += 2 * sample_ms(work);
        const double time_ms = sample_ms(work);
        const clocked_time run = {time_ms, sample_clock_ghz(work, time_ms)};
        busy_ms += 3 * time_ms;
        printf("%s,%.0f,", inputs, busy_ms);
        print_share_of_tensor_peak(flops, run);
    }
}

int main() {
    require_capability(90, 90);
    const product_problem<__half> p = {18 * M * card().multiProcessorCount, N, K, STEPS};
    wgmma_peak(p.out, p.a, p.b, p.rows, STEPS);
    verify(p, "wgmma_peak");

    print_origin("make -s sweep-wgmma-power");
    puts("inputs,busy_ms,tflops,clock_mhz,percent_of_peak");
    const auto with = [&](const char *inputs, uint32_t limit, float step) {
        const __half *a = new_input<__half>((size_t)p.rows * K, limit, step);
        const __half *b = new_input<__half>(N * K, limit, step);
        sustain(inputs, p.flops, [&] { wgmma_peak(p.out, a, b, p.rows, STEPS); });
    };
    with("zeros", 0, 1);
    with("small integers", 15, 1);
    with("random", (1 << 24) - 1, 0x1p-24f);
}
