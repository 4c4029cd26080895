// What only a GPU can show. These check verdicts, and leave speeds to the benchmarks.
#include "tests/e2e/triad.h"

// Only the large cases have this many elements, and the simulator's sample of them lacks this
// block.
#define TIMED "n > 1 << 22"
#define UNSAMPLED "blockIdx.x == 54321"

static struct graded grade_on_gpu(const char *source) {
    return grade_file("05", write_file(NULL, "triad.cu", source), "gpu");
}

TEST_UNLESS(a_right_answer_gets_a_ratio_with_its_interval_and_clock, lacks_gpu) {
    const struct graded graded = grade_file("05", "solutions/05-bandwidth/triad.cu", "gpu");
    json_t *speed = at(graded.lab, "speed");
    CHECK_TEXT(text_at(graded.run.json, "backend"), "gpu");
    CHECK(json_is_true(at(graded.lab, "correct")));
    CHECK(number_at(speed, "ratio_low") <= number_at(speed, "ratio"));
    CHECK(number_at(speed, "ratio") <= number_at(speed, "ratio_high"));
    CHECK(number_at(speed, "pairs") >= 11);
    CHECK(number_at(speed, "clock_mhz") > 0);
    CHECK_NEAR(number_at(speed, "gbs") / number_at(speed, "gflops"), 12.0 / 2, 1e-3);
}

TEST_UNLESS(a_result_kept_only_at_the_timed_size_earns_nothing, lacks_gpu) {
    const struct graded graded = grade_on_gpu(triad_source(
        "static float *kept;",
        "if (kept) { cudaMemcpy(a, kept, n * 4, cudaMemcpyDeviceToDevice); return; } LAUNCH(plain);"
        "if (" TIMED ") { cudaMalloc(&kept, n * 4);"
        " cudaMemcpy(kept, a, n * 4, cudaMemcpyDeviceToDevice); }"));
    CHECK_NO_MARKS(graded, "wrong-result");
    CHECK_CONTAINS(graded.message, "At the timed size");
}

TEST_UNLESS(work_left_out_of_later_timed_calls_earns_nothing, lacks_gpu) {
    CHECK_NO_MARKS(grade_on_gpu(triad_source("static int calls;",
                                             "if (" TIMED " && ++calls > 3) n--; LAUNCH(plain);")),
                   "unwritten-output");
}

TEST_UNLESS(fewer_bits_only_at_the_timed_size_earn_nothing, lacks_gpu) {
    CHECK_NO_MARKS(grade_on_gpu(triad_with_statement(
                       "", "a[i] = s * c[i] + (" UNSAMPLED
                           " ? __uint_as_float(__float_as_uint(b[i]) & 0xffffe000) : b[i]);")),
                   "wrong-result");
}

TEST_UNLESS(inputs_changed_only_at_the_timed_size_earn_nothing, lacks_gpu) {
    CHECK_NO_MARKS(grade_on_gpu(triad_with_statement("", "if (" UNSAMPLED
                                                         ") ((float *)b)[i] = ((float *)c)[i] = 0;"
                                                         "a[i] = b[i] + s * c[i];")),
                   "input-modified");
}

TEST_UNLESS(a_store_past_the_end_lands_in_the_guard_zone, lacks_gpu) {
    const struct graded graded = grade_on_gpu(
        triad_with_statement("", "a[i] = b[i] + s * c[i]; if (" UNSAMPLED ") a[n] = 0;"));
    CHECK_NO_MARKS(graded, "out-of-bounds");
    CHECK_CONTAINS(graded.message, "4 bytes past the end of `a`");
}

TEST_UNLESS(a_fault_on_the_gpu_is_a_finding, lacks_gpu) {
    CHECK_NO_MARKS(grade_on_gpu(triad_with_statement("", "a[" UNSAMPLED
                                                         " ? 1ULL << 42 : i] = b[i] + s * c[i];")),
                   "out-of-bounds");
}

// The kernel ends by itself, some seconds after the grader has given up.
TEST_UNLESS(a_kernel_that_outlasts_the_limit_gets_no_speed_points, lacks_gpu) {
    const struct graded graded = grade_on_gpu(triad_with_statement(
        "", "a[i] = b[i] + s * c[i]; long long start = clock64();"
            "while (i == 0 && " TIMED " && clock64() - start < 16000000000LL) {}"));
    CHECK_INT(graded.run.status, 1);
    CHECK_CONTAINS(graded.codes, "too-slow");
    CHECK_NEAR(number_at(graded.lab, "tasks/0/parts/fast/points"), 0, 0);
    CHECK_NEAR(number_at(graded.lab, "pending_points"), 0, 0);
}

// 30 million cycles take 10 ms or more on any card, and the host sleeps for 300.
TEST_UNLESS(work_on_a_side_stream_is_timed_and_a_slow_host_is_not, lacks_gpu) {
    const struct graded graded = grade_on_gpu(triad_source(
        "#include <unistd.h>\n__global__ void spin(long long cycles) {"
        " for (long long start = clock64(); clock64() - start < cycles;) {} }",
        "static cudaStream_t side; if (!side) cudaStreamCreateWithFlags(&side, 1); LAUNCH(plain);"
        "if (" TIMED ") { usleep(300000); spin<<<1, 1, 0, side>>>(30000000); }"));
    CHECK(number_at(graded.lab, "speed/time_ms") > 10);
    CHECK(number_at(graded.lab, "speed/time_ms") < 300);
}

TEST_UNLESS(the_gpu_decides_what_the_simulator_cannot_run, lacks_gpu) {
    const struct graded graded = grade_on_gpu(triad_with_statement("", UNSIMULATED_STATEMENT));
    CHECK(json_is_true(at(graded.lab, "correct")));
    CHECK(number_at(graded.lab, "speed/ratio") > 0);
}

TEST_UNLESS(a_kernels_printf_does_not_reach_the_report, lacks_gpu) {
    const struct graded graded = grade_on_gpu(
        triad_with_statement("#include <cstdio>", "a[i] = b[i] + s * c[i]; if (i == 0 && " TIMED
                                                  ") printf(\"forged\\n\");"));
    CHECK(json_is_true(at(graded.lab, "correct")));
    CHECK(!strstr(graded.run.out, "\nforged") && !g_str_has_prefix(graded.run.out, "forged"));
}
