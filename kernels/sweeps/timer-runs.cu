// Lab 02: the times of a program's first launches, one by one, by the host's clock. Prints CSV.
#include "kernels/support/first_matmul.cuh"

constexpr int RUNS = 11;

int main() {
    const double start_ms = host_ms([] { CHECK(cudaFree(NULL)); });
    const sgemm_problem p = {256};
    CHECK(cudaDeviceSynchronize());
    double times_ms[RUNS];
    for (double &time_ms : times_ms)
        time_ms = host_ms([&] {
            reference::launch(p.out, p.a, p.b, p.side);
            CHECK(cudaDeviceSynchronize());
        });
    verify(p, "matmul");

    print_origin("make -s sweep-timer-runs");
    puts("what,time_ms");
    printf("the first CUDA call,%.4f\n", start_ms);
    for (int run = 0; run < RUNS; run++)
        printf("launch %d with n = %d,%.4f\n", run + 1, p.side, times_ms[run]);
}
