// `peaklab selfcheck`: on labs of an instructor's own, on one from `new-lab`, and to calibrate.
#include "tests/support/run.h"

// A kit that has lab 05 alone, under another name, with its own lab.ini and mistakes.
static const char *new_kit(const char *settings) {
    const char *kit = new_folder();
    const char *const links[] = {"common", "grader", ".deps"};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        REQUIRE(link_into(kit, links[i], links[i], NULL));
    write_file(kit, "labs/20-own/lab.ini", settings);
    write_file(kit, "labs/20-own/spec.c", read_file("labs/05-bandwidth/spec.c"));
    write_file(kit, "solutions/20-own/triad.cu", read_file("solutions/05-bandwidth/triad.cu"));
    return kit;
}

static struct run selfcheck(const char *kit) {
    return run_program(NULL, format("PEAKLAB_KIT=%s", kit),
                       (const char *[]){"peaklab", "selfcheck", "--backend", "sim", NULL});
}

static const char own_settings[] = "[lab]\ntitle = Own\n[task triad]\nfile = triad.cu\n"
                                   "unit = GB/s\nfloor = 0.5\ncounts = sectors 1.15\n";

static long points_column(const char *output, const char *row) {
    const char *start = strstr(output, row);
    REQUIRE(start);
    return (long)strcspn(start, "/");
}

TEST(selfcheck_fails_a_lab_whose_starter_scores_or_whose_mistake_goes_unnamed) {
    const char *kit = new_kit(own_settings);
    write_file(kit, "labs/20-own/triad.cu", read_file("labs/05-bandwidth/triad.cu"));
    const char *patch = read_file("solutions/05-bandwidth/mistakes/dropped-tail.patch");
    write_file(kit, "solutions/20-own/mistakes/a-name-that-is-longer-than-most.patch",
               format("finding: race%s", strchr(patch, '\n')));
    const struct run run = selfcheck(kit);
    CHECK_INT(run.status, 1);
    CHECK_CONTAINS(run.out, "a starter has to earn nothing"); // correctness has its default 30
    CHECK_CONTAINS(run.out, "it has to get the finding race");
    CHECK_CONTAINS(run.out, "1 of 3 are as they should be");
    CHECK_INT(points_column(run.out, "triad mistake"), points_column(run.out, "triad reference"));
}

TEST(a_mistake_in_lab_ini_is_named) {
    check_refused(selfcheck(new_kit(replaced(own_settings, "floor", "flor"))),
                  "`flor` is not one of");
    check_refused(selfcheck(new_kit(replaced(own_settings, "0.5", "0,5"))), "not \"0,5\"");
    check_refused(selfcheck(new_kit(replaced(own_settings, "sectors", "bites"))), "\"bites 1.15\"");
    check_refused(selfcheck(new_kit(replaced(own_settings, "task triad", "task sum"))),
                  "no task `sum`");
}

TEST(a_new_lab_passes_selfcheck) {
    const char *kit = new_folder(), *setting = format("PEAKLAB_KIT=%s", kit);
    REQUIRE(run_program(NULL, NULL,
                        (const char *[]){"cp", "-r", "common", "grader", "labs", "solutions",
                                         "tools", kit, NULL})
                .status == 0);
    CHECK_INT(
        run_program(NULL, setting, (const char *[]){"peaklab", "new-lab", "40-my-float", NULL})
            .status,
        0);
    const struct run run =
        run_program(NULL, setting, (const char *[]){"peaklab", "selfcheck", "my-float", NULL});
    CHECK_INT(run.status, 0);
    CHECK_CONTAINS(run.out, "6 of 6 are as they should be");
    CHECK_CONTAINS(read_file(format("%s/labs/40-my-float/README.md", kit)),
                   "# 40-my-float: My float\n");
    const char *const slips[][2] = {{"40-other", "40-my-float already"},
                                    {"41-transpose", "06-transpose already"},
                                    {"../x", "two digits"}};
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++)
        check_refused(
            run_program(NULL, setting, (const char *[]){"peaklab", "new-lab", slips[i][0], NULL}),
            slips[i][1]);
    // The cached spec must not outlive a header that it includes.
    write_file(kit, "grader/grading/spec.h", "#error edited\n");
    check_refused(run_program(NULL, setting, (const char *[]){"peaklab", "selfcheck", "40", NULL}),
                  "#error edited");
}

TEST(calibration_needs_a_gpu_and_a_speed) {
    check_refused(PEAKLAB("selfcheck", "05", "--calibrate", "--backend", "sim"), "needs the GPU");
    check_refused(PEAKLAB("selfcheck", "01", "--calibrate"), "has points for speed");
}

TEST_UNLESS(calibration_times_the_starter_and_the_reference, lacks_gpu) {
    const struct run run = PEAKLAB("selfcheck", "05", "--calibrate");
    CHECK_INT(run.status, 0);
    CHECK_CONTAINS(run.out, "No starter earns speed points");
    const char *course = write_file(NULL, "course.ini", "[lab 05]\nfloor = 0\n");
    CHECK_CONTAINS(PEAKLAB("selfcheck", "05", "--calibrate", "--course", course).out,
                   "starter would earn speed points");
}
