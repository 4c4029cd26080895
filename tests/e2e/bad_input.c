// Submissions that do not compile, or misbehave: each gets a finding that names the cause.
#include "tests/e2e/triad.h"

static void check_finding(const char *source, const char *code, const char *words) {
    const struct graded graded = grade_triad(source);
    CHECK_NO_MARKS(graded, code);
    CHECK_CONTAINS(graded.message, words);
}

TEST(a_compile_error_has_its_line) {
    const struct graded graded = grade_triad(triad_source("", "LAUNCH(plian);"));
    CHECK_NO_MARKS(graded, "compile-error");
    CHECK_CONTAINS(graded.message, "plian");
    CHECK_TEXT(text_at(graded.lab, "findings/0/file"), "triad.cu");
    CHECK_NEAR(number_at(graded.lab, "findings/0/line"), 4, 0);
}

TEST(a_missing_function) {
    check_finding("", "missing-function", "extern \"C\" void triad(float *a,");
}

TEST(a_misdeclared_function) {
    const char *const declarations[] = {
        "extern \"C\" void triad(float *a, const float *b, const float *c, float s, int n) {}",
        "void triad(float *a, float *b, float *c, float s, size_t n) {}",
        "extern \"C\" int triad(float *a, const float *b, const float *c, float s, size_t n) {}",
        "__global__ void triad(float *a, const float *b, const float *c, float s, size_t n) {}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(declarations); i++)
        check_finding(declarations[i], "misdeclared-function", "float s, size_t n)");
}

TEST(a_failed_launch) {
    check_finding(triad_source("", "plain<<<1, 2048>>>(a, b, c, s, n);"), "launch-failed",
                  "plain<<<1, 2048>>> does not launch");
}

TEST(a_failed_copy) {
    check_finding(triad_source("", "cudaMemset(a, 0, n * 8); LAUNCH(plain);"), "call-failed",
                  "65,536 bytes, and `a` has 32,768");
}

TEST(a_crash_on_the_host) {
    check_finding(triad_source("", "a[0] = b[0];"), "crashed", "`b`, which is in device memory");
    check_finding(triad_source("", "exit(0);"), "crashed", "instead of returning");
}

TEST(a_crash_on_the_device) {
    check_finding(triad_with_statement("#include <cassert>", "assert(i != 5); a[i] = 0;"),
                  "crashed", "i != 5");
}

TEST(an_endless_loop_on_the_host) {
    check_finding(triad_source("", "for (volatile int i = 0;;) i = 1;"), "timeout", "Host code");
}

TEST(a_host_that_waits_for_ever) {
    check_finding(triad_source("#include <unistd.h>", "pause();"), "timeout", "Host code");
}

TEST(an_endless_loop_on_the_device) {
    check_finding(triad_with_statement("", "while (((volatile float *)b)[i] < 1e30f) {}"),
                  "timeout", "loop");
}

TEST(a_flood_of_output) {
    check_finding(triad_source("#include <cstdio>", "for (;;) puts(\"again\");"), "too-much-output",
                  "1 MiB");
    check_finding(triad_with_statement("#include <cstdio>",
                                       "printf(\"%200d\\n\", (int)i); a[i] = b[i] + s * c[i];"),
                  "too-much-output", "1 MiB");
}

TEST(a_flood_of_launches) {
    check_finding(triad_source("", "for (;;) LAUNCH(plain);"), "too-many-calls", "5000");
}

TEST(a_huge_allocation) {
    check_finding(triad_source("", "float *x; cudaMalloc(&x, 1ULL << 40); LAUNCH(plain);"),
                  "out-of-memory", "1.1 TB");
    const struct graded endless =
        grade_triad(triad_source("", "for (char *x; !cudaMalloc(&x, 100 << 20);) cudaFree(x);"));
    CHECK_TEXT(endless.codes, "unsupported");
    CHECK_CONTAINS(endless.message, "only after that call");
    check_finding(
        triad_source("#include <vector>\nstd::vector<char> big;", "big.resize(1ULL << 33);"),
        "out-of-memory", "512 MiB");
}

TEST_UNLESS(a_fork, lacks_confinement) {
    check_finding(triad_source("#include <unistd.h>", "fork(); LAUNCH(plain);"), "forbidden-call",
                  "start a process");
}

TEST(a_file_that_is_not_text) {
    const char *path = format("%s/triad.cu", new_folder());
    REQUIRE(g_file_set_contents(path, "\177ELF\2\1\1\0\0", 9, NULL));
    const struct graded graded = grade_file("05", path, "sim");
    CHECK_NO_MARKS(graded, "compile-error");
    CHECK_CONTAINS(graded.message, "NUL bytes");
}

TEST(the_next_task_is_still_graded) {
    const char *folder = new_folder();
    write_file(
        folder, "fma_fp32.cu",
        "extern \"C\" void fma_fp32(float *, const float *, float, int, size_t) { abort(); }");
    write_file(folder, "fma_fp16.cu", read_file("solutions/04-fma-peak/fma_fp16.cu"));
    const struct graded graded = grade_file("04", folder, "sim");
    CHECK_INT(graded.run.status, 1);
    CHECK_TEXT(graded.codes, "crashed missing-file");
    CHECK(json_is_true(at(graded.lab, "tasks/2/correct")));
    CHECK_NEAR(number_at(graded.lab, "points"), 24, 0);
    CHECK_NEAR(number_at(graded.lab, "pending_points"), 16, 0);
}
