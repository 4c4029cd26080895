// What a lab's spec.c can say, on the lab in tests/labs, and a spec that the first release wrote.
#include "tests/support/machines.h"
#include "tests/support/run.h"

static const char *solution(const char *task) {
    return read_file(format("tests/labs/solutions/50-features/%s.cu", task));
}

// Returns the result of one task. `driver` is a setting of the environment.
static json_t *grade_task(const char *task, const char *source, const char *backend,
                          const char *driver) {
    const struct run run = run_program(
        NULL, "PEAKLAB_LABS=tests/labs",
        (const char *[]){"env", driver, "MOCK_TIMES_NS=10000",
                         format("PEAKLAB_LOCK_DIR=%s", new_folder()), peaklab_path(), "grade", "50",
                         "--file", write_file(NULL, format("%s.cu", task), source), "--backend",
                         backend, "--json", json_path(), NULL});
    json_t *result = at(run.json, "labs/0/tasks/0");
    if (!result)
        printf("%s%s", run.out, run.err);
    return result;
}

static const char *first_message(const char *task, const char *old, const char *with) {
    return text_at(grade_task(task, replaced(solution(task), old, with), "sim", "UNUSED=1"),
                   "findings/0/message");
}

TEST(each_output_is_checked_and_a_buffer_in_place_too) {
    CHECK_CONTAINS(first_message("tally", "words[i] /= 2", "words[i] = (int)words[i] / 2"),
                   "of `words`");
    CHECK_CONTAINS(first_message("tally", "[bytes[i]]", "[bytes[i] % 255]"), "of `counts`");
    CHECK_CONTAINS(first_message("waves", "cosf(x[i])", "i >> 24 ? 1 : cosf(x[i])"),
                   "cosines[16777216] is 1 and should be");
}

// The fast sine differs from the reference's in its last bits.
static void check_timed(const char *driver) {
    json_t *tally = grade_task("tally", solution("tally"), "gpu", driver);
    CHECK(json_is_true(at(tally, "correct")) && number_at(tally, "speed/pairs") >= 3);
    json_t *waves =
        grade_task("waves", replaced(solution("waves"), "sinf", "__sinf"), "gpu", driver);
    CHECK(json_is_true(at(waves, "correct")) && number_at(waves, "speed/pairs") >= 3);
    const char *later = replaced(solution("waves"), "256>>>(sines, cosines, x, n);",
                                 "256>>>(sines, cosines, x, n); static int calls; if (n == 20000 "
                                 "&& ++calls > 1) cudaMemset(cosines + 7, 0, 4);");
    CHECK_CONTAINS(text_at(grade_task("waves", later, "gpu", driver), "findings/0/message"),
                   "At the timed size, 1 of the 20,000 elements of `cosines`");
}

TEST(timed_outputs_are_compared_within_the_tolerance_on_the_mock) {
    const char *others = g_getenv("LD_LIBRARY_PATH");
    check_timed(format("LD_LIBRARY_PATH=%s:%s:%s", mock_path("simulated"), mock_path(""),
                       others ? others : mock_path("")));
}

TEST_UNLESS(timed_outputs_are_compared_within_the_tolerance_on_this_gpu, lacks_gpu) {
    check_timed("UNUSED=1");
}

TEST(a_spec_of_the_first_release_still_works_and_a_bad_dimension_is_named) {
    const char *home = new_folder(), *setting = format("PEAKLAB_LABS=%s", home);
    write_file(home, "labs/shared.h", "");
    REQUIRE(run_program(NULL, setting, (const char *[]){"peaklab", "new-lab", "40-scale", NULL})
                .status == 0);
    const char *const grade[] = {
        "peaklab",   "grade", "40",     "--file",    format("%s/solutions/40-scale/scale.cu", home),
        "--backend", "sim",   "--json", json_path(), NULL};
    const char *path = "labs/40-scale/spec.c";
    write_file(
        home, path,
        replaced(read_file(format("%s/%s", home, path)), ".most = 1 << 28", ".most = 1 << 20"));
    check_refused(run_program(NULL, setting, grade), "`most` is at least the timed size");
    write_file(home, path, read_file("tests/stored/lab-1/spec.c"));
    const struct run run = run_program(NULL, setting, grade);
    CHECK_INT(run.status, 0);
    CHECK_TEXT(text_at(run.json, "labs/0/tasks/0/groups/1/group"), "partial blocks");
    CHECK_NEAR(number_at(run.json, "labs/0/tasks/0/groups/1/cases"), 3, 0);
}
