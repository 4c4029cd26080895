// `peaklab measure`: what can be built without a GPU, and on one, that it counts as `count` does.
#include "grader/measure/measurement.h"
#include "tests/support/run.h"

TEST(without_a_gpu_it_says_so) {
    const struct run run =
        run_program(NULL, "CUDA_VISIBLE_DEVICES=-1",
                    (const char *[]){"peaklab", "measure", "tests/e2e/slow.cu", NULL});
    CHECK_INT(run.status, 2);
    CHECK_CONTAINS(run.err, "there is no GPU to measure on");
    CHECK_CONTAINS(PEAKLAB("measure", "tests/e2e/slow.cu", "-l", "$(x)").err, "plain name");
}

TEST(a_program_links_with_the_tap_and_ptxas_takes_its_counted_kernels) {
    const char *folder = new_folder();
    const struct build build = {
        .sources = (const char *[]){"tests/e2e/slow.cu", NULL}, .capability = 75, .measured = true};
    static struct findings findings;
    REQUIRE(compile(&findings, folder, &build, the_toolchain(), NULL) && findings.count == 0);
    struct program *program = program_open(folder, the_toolchain(), NULL);
    CHECK(build_counted_kernels(folder, program, 75, the_toolchain(), NULL));
    CHECK(exists(folder, "counted0.fatbin"));
    program_free(program);
}

static void check_like_the_simulator(const char *path) {
    const struct run counted = PEAKLAB("count", path, "--json", json_path());
    const struct run measured = PEAKLAB("measure", path, "--json", json_path());
    json_t *want = at(counted.json, "launches"), *got = at(measured.json, "launches");
    REQUIRE(json_array_size(want) > 0);
    if (!CHECK_INT(json_array_size(got), json_array_size(want)))
        puts(measured.err);
    const char *const keys[] = {"flops/fp16",   "flops/fp32",        "flops/fp64",
                                "flops/tensor", "global_load_bytes", "global_store_bytes"};
    for (size_t i = 0; i < json_array_size(got); i++) {
        json_t *launch = json_array_get(got, i);
        CHECK(number_at(launch, "time_ms") > 0);
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            if (!CHECK_NEAR(number_at(launch, keys[k]), number_at(json_array_get(want, i), keys[k]),
                            0))
                printf("for %s of %s\n", keys[k], text_at(launch, "kernel"));
    }
}

TEST_UNLESS(a_gpu_counts_what_the_simulator_counts, lacks_gpu) {
    check_like_the_simulator("tests/e2e/slow.cu");
    check_like_the_simulator("tests/hardware/sample/kernels.cu");
    check_like_the_simulator("tests/hardware/kernels.cu");
}

// Each launch asks for 256 MiB of `in`. With a mask of 1023, those are 4 KiB over and over.
TEST_UNLESS(a_gpu_holds_only_distinct_bytes_against_dram, lacks_gpu) {
    const char *path =
        write_file(NULL, "gather.cu",
                   "__global__ void gather(float *out, const float *in, int mask) {\n"
                   "  int i = blockIdx.x * 256 + threadIdx.x; out[i & mask] = in[i & mask]; }\n"
                   "int main() { const int n = 1 << 26; float *in; cudaMalloc(&in, 8ull * n);\n"
                   "  gather<<<n / 256, 256>>>(in + n, in, n - 1); gather<<<n / 256, 256>>>(in + "
                   "n, in, 1023);\n"
                   "  return cudaDeviceSynchronize(); }");
    const struct run run = PEAKLAB("measure", path, "--json", json_path());
    CHECK_INT(run.status, 0);
    json_t *streamed = at(run.json, "launches/0"), *cached = at(run.json, "launches/1");
    CHECK_NEAR(number_at(streamed, "distinct_read_bytes"), 1 << 28, 0);
    CHECK_NEAR(number_at(streamed, "distinct_written_bytes"), 1 << 28, 0);
    CHECK_NEAR(number_at(streamed, "dram_share"), number_at(streamed, "memory_share"), 1e-9);
    CHECK_NEAR(number_at(cached, "global_load_bytes"), 1 << 28, 0);
    CHECK_NEAR(number_at(cached, "distinct_read_bytes"), 4096, 0);
    CHECK(json_is_null(at(cached, "dram_share")));
}

// The kernel spins for 20 million cycles, which is 5 ms or more on any card.
TEST_UNLESS(the_program_speaks_once_and_its_failed_launches_are_reported, lacks_gpu) {
    const char *path = write_file(
        NULL, "spin.cu",
        "#include <cstdio>\n__managed__ int runs;\n"
        "__global__ void spin() { for (long long t = clock64(); clock64() - t < 20000000;) {} "
        "runs++; }\n"
        "int main(int, char **argv) { cudaStream_t s; cudaStreamCreate(&s); spin<<<1, 1, 0, "
        "s>>>();\n"
        "  cudaDeviceSynchronize(); spin<<<1, 2048>>>();\n"
        "  printf(\"%s %d %d\\n\", argv[1], runs, cudaGetLastError() != cudaSuccess); }");
    const struct run run = PEAKLAB("measure", path, "--json", json_path(), "--", "hello");
    CHECK_INT(run.status, 1);
    CHECK_TEXT(run.out, "hello 1 1\n");
    CHECK_TEXT(codes_of(run.json), "launch-failed");
    CHECK(number_at(run.json, "launches/0/time_ms") > 5);
}
