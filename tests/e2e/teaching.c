// The instructor's other commands: the formats of `grade`, the two packages, and `new-lab`.

#include "grader/class/archive.h"
#include "tests/support/downloads.h"

static const char *const right_count = "solutions/01-count-flops/count.c";

static json_t *json_in(const char *text) {
    return json_loads(text, 0, NULL);
}

TEST(gradescope_gets_full_marks_for_perfect_work_with_no_gpu) {
    const char *handin = ZIP({"week/Triad (2).cu", .path = "solutions/05-bandwidth/triad.cu"});
    const struct run run = PEAKLAB("grade", "05", "01", "--handin", handin, "--backend", "sim",
                                   "--format", "gradescope", "--out", json_path());
    CHECK_INT(run.status, 1);
    CHECK_NEAR(number_at(run.json, "score"), 100, 0);
    CHECK_NEAR(number_at(run.json, "tests/0/max_score"), 100, 0);
    CHECK_TEXT(text_at(run.json, "tests/0/status"), "passed");
    CHECK_TEXT(text_at(run.json, "tests/1/status"), "failed");
    CHECK_TEXT(text_at(run.json, "tests/1/output_format"), "text");
    CHECK_CONTAINS(text_at(run.json, "output"), "01-count-flops/count.c is missing");
}

TEST(pending_points_are_skipped_or_leave_no_score) {
    const char *course = write_file(NULL, "course.ini", "[course]\nlabs = 05\nseed = 918273645\n");
    const char *starter = "labs/05-bandwidth/triad.cu";
    const struct run run = PEAKLAB("grade", "--course", course, "--file", starter, "--backend",
                                   "sim", "--format", "prairielearn");
    CHECK(json_is_false(at(json_in(run.out), "gradable")) && !at(json_in(run.out), "score"));
    CHECK(!strstr(run.out, "918273645") && !strstr(run.err, "918273645"));
    const char *xml =
        PEAKLAB("grade", "05", "--file", starter, "--backend", "sim", "--format", "junit").out;
    CHECK_CONTAINS(xml, "tests=\"3\" failures=\"1\" errors=\"0\" skipped=\"1\"");
    CHECK_CONTAINS(xml, "name=\"fast\"><skipped");
}

TEST(autolab_and_prairielearn_get_their_scores) {
    const char *course =
        write_file(NULL, "course.ini", "[course]\nlabs = 1\n[lab 1]\nweight = 0.25\n");
    const struct run run =
        PEAKLAB("grade", "--course", course, "--file", right_count, "--format", "autolab");
    CHECK(g_str_has_suffix(run.out, "\n{\"scores\": {\"01-count-flops\": 25}}\n"));
    json_t *json =
        json_in(PEAKLAB("grade", "01", "--file", right_count, "--format", "prairielearn").out);
    CHECK_NEAR(number_at(json, "score"), 1, 0);
    CHECK_NEAR(number_at(json, "tests/0/max_points"), 100, 0);
    check_refused(PEAKLAB("grade", "01", "--file", right_count, "--format", "csv"),
                  "--format is gradescope");
}

TEST(a_students_text_stays_text_in_xml) {
    const char *file =
        write_file(NULL, "count.c", "#error ]]></failure><x a=\"&\"> \x01 \xef\xbf\xbf \xff\n");
    const char *xml = PEAKLAB("grade", "01", "--file", file, "--format", "junit").out;
    CHECK_CONTAINS(xml, "]]&gt;&lt;/failure&gt;&lt;x a=&quot;&amp;&quot;&gt;");
    CHECK(g_utf8_validate(xml, -1, NULL) && !strchr(xml, 1) && !strstr(xml, "&#x1;") &&
          !strstr(xml, "\xef\xbf\xbf"));
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
    CHECK(g_markup_parse_context_parse(parser, xml, -1, NULL) &&
          g_markup_parse_context_end_parse(parser, NULL));
}

static const char *text_in_zip(const char *path, const char *name) {
    struct archive *zip = archive_open(path, NULL, NULL);
    REQUIRE(zip);
    const char *text = NULL;
    for (guint i = 0; i < zip->entries->len; i++) {
        const struct entry *entry = &g_array_index(zip->entries, struct entry, i);
        g_autoptr(GBytes) bytes =
            strcmp(entry->path, name) ? NULL : archive_read(zip, entry, 1 << 20, NULL);
        if (bytes)
            text = format("%.*s", (int)g_bytes_get_size(bytes),
                          (const char *)g_bytes_get_data(bytes, NULL));
    }
    archive_free(zip);
    return text;
}

// `make check-gradescope` installs and runs it.
TEST(the_autograder_has_its_scripts_at_the_top_and_speed_off) {
    const char *zip = format("%s/a.zip", new_folder());
    const char *course = write_file(NULL, "c.ini",
                                    "[course]\nlabs = 5\nspeed = bonus\n[lab 5]\nweight = "
                                    "0.5\nspeed = required\n[lab 6]\nweight = 3\n");
    CHECK_CONTAINS(PEAKLAB("package", "gradescope", "--course", course, "--out", zip).out, " 50.");
    CHECK_CONTAINS(text_in_zip(zip, "run_autograder"), "--format gradescope");
    CHECK_CONTAINS(text_in_zip(zip, "setup.sh"), "make -s setup");
    CHECK_CONTAINS(text_in_zip(zip, "course.ini"), "[lab 5]\nweight=0.5\nspeed=off\n");
    CHECK(!strstr(text_in_zip(zip, "course.ini"), "[lab 6]"));
    CHECK(text_in_zip(zip, "kit/solutions/05-bandwidth/triad.cu") &&
          !text_in_zip(zip, "kit/labs/06-transpose/lab.ini"));
    check_refused(PEAKLAB("package", "gradescope", "--out", zip), "name the assignment's labs");
}

// Lines that say something, of each file that holds an answer, and which no student's file shares.
static const char *answer_lines(void) {
    const char *lines =
        run_program(NULL, NULL,
                    (const char *[]){"sh", "-c",
                                     "cat solutions/0[15]*/*.* solutions/0[15]*/mistakes/* "
                                     "labs/0[15]*/spec.c kernels/*.cu kernels/probes/*.cu "
                                     "common/card.c common/roofline.c | grep -E '.{70}' | grep "
                                     "-vFf labs/05-bandwidth/triad.cu -x | "
                                     "grep -vFf labs/01-count-flops/count.c -x | grep -vFf "
                                     "labs/01-count-flops/kernels.cuh -x",
                                     NULL})
            .out;
    REQUIRE(strlen(lines) > 10000);
    return write_file(NULL, "lines", lines);
}

TEST(a_students_kit_has_no_answers_and_still_grades_against_the_reference) {
    const char *kit = format("%s/kit", new_folder()), *program = format("%s/bin/peaklab", kit);
    REQUIRE(PEAKLAB("package", "student", "--labs", "01,05", "--arch", "90", "--out", kit).status ==
            0);
    CHECK_TEXT(
        run_program(NULL, NULL, (const char *[]){"grep", "-rlFf", answer_lines(), kit, NULL}).out,
        "");
    CHECK_TEXT(
        run_program(kit, NULL,
                    (const char *[]){"find", "-name", "solutions", "-o", "-name", "spec.c", "-o",
                                     "-name", "*.cu", "-not", "-path", "./labs/*", NULL})
            .out,
        "");
    const struct run run =
        run_program(NULL, NULL,
                    (const char *[]){program, "grade", "--file", right_count, "--file",
                                     "labs/05-bandwidth/triad.cu", "--backend", "sim", "--json",
                                     json_path(), NULL});
    CHECK_NEAR(number_at(run.json, "labs/0/points"), 100, 0);
    CHECK_NEAR(number_at(run.json, "labs/1/pending_points"), 40, 0);
    CHECK_NEAR(number_at(run.json, "labs/1/tasks/0/counts/0/reference_cost"),
               3.0 * 4 * (1 << 20) / 32, 0);
    const char *top = new_folder();
    CHECK_INT(run_program(top, NULL, (const char *[]){program, "init", ".", NULL}).status, 0);
    CHECK_INT(run_program(top, NULL, (const char *[]){program, "report", NULL}).status, 0);
    CHECK_CONTAINS(
        run_program(NULL, NULL, (const char *[]){program, "completion", "bash", NULL}).out,
        "complete -o default");
    // `doctor` sends students to this section.
    CHECK_CONTAINS(read_file(format("%s/docs/install.md", kit)), "When it fails");
    check_refused(run_program(NULL, NULL, (const char *[]){program, "solution", "05", NULL}),
                  "does not show solutions");
    check_refused(run_program(NULL, NULL, (const char *[]){program, "selfcheck", NULL}),
                  "a kit for students leaves out");
    check_refused(PEAKLAB("package", "student", "--out", kit), "not there yet");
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
