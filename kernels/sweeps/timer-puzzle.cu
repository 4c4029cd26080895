// Lab 02: what the starter and the reference report, by size, and what the starter really did.
// Prints CSV.
#include <vector>

#include "kernels/support/first_matmul.cuh"

static void measure(int n, bool prints) {
    const size_t count = (size_t)n * n;
    const std::vector<float> ones(count, 1);
    std::vector<float> c(count);
    // The starter's allocations reuse this memory, and must not find an earlier answer in it.
    float *spoiled[] = {new_output<float>(count), new_output<float>(count),
                        new_output<float>(count)};
    for (float *array : spoiled)
        CHECK(cudaFree(array));

    const double reported = starter::starter_benchmark(c.data(), ones.data(), ones.data(), n);
    const bool launched = cudaGetLastError() == cudaSuccess;
    const double right = (double)std::count(c.begin(), c.end(), (float)n) / (double)count;
    const double gflops = reference::benchmark(c.data(), ones.data(), ones.data(), n);
    if (prints)
        printf("%d,%.0f,%s,%.1f,%.0f\n", n, reported, launched ? "yes" : "no", 100 * right, gflops);
}

int main() {
    print_origin("make -s sweep-timer-puzzle");
    puts("n,starter_gflops,starter_launched,starter_percent_right,reference_gflops");
    measure(64, false); // the first launch of all is in timer-runs.csv
    for (int n : {128, 256, 500, 512, 528, 1024, 2048, 4096})
        measure(n, true);
}
