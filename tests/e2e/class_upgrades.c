// A class's marks outlast a change of the kit, and the folders of earlier releases open.
#include "tests/support/classes.h"

static struct run with_kit(const char *kit, const char *out, const char *first,
                           const char *second) {
    return run_program(NULL, format("PEAKLAB_KIT=%s", kit),
                       (const char *[]){"peaklab", "class", "--out", out, "--unconfined",
                                        "--backend", "sim", first, second, NULL});
}

static void append_to(const char *kit, const char *name, const char *more) {
    write_file(kit, name, format("%s%s", in(kit, name), more));
}

TEST(after_a_lab_has_changed_marks_stay_and_new_work_waits_for_a_regrade) {
    const char *kit = copy_of_kit(), *out = new_out(), *course = course_file("labs = 01");
    const char *flag = format("--course=%s", course);
    with_kit(
        kit, out,
        ZIP({"a/count.c", .text = count_earning(100)}, {"b/count.c", .text = count_earning(50)}),
        flag);
    const char *feedback = in(out, "feedback/b.txt");
    append_to(kit, "grader/grading/formula_spec.h", "// a header of peaklab's own\n");
    CHECK(!strstr(with_kit(kit, out, NULL, NULL).out, "have changed"));

    append_to(kit, "labs/01-count-flops/lab.ini", "correct = 40\n");
    append_to(kit, "labs/01-count-flops/spec.c", "// mended\n");
    const struct run kept = with_kit(kit, out, NULL, NULL);
    CHECK_INT(kept.status, 0);
    CHECK_CONTAINS(kept.out, "The rules for 01-count-flops have changed");
    CHECK_TEXT(in(out, "feedback/b.txt"), feedback);
    CHECK_INT(with_kit(kit, out,
                       ZIP({"b/count.c", .text = count_earning(75)},
                           {"c/count.c", .text = count_earning(100)}),
                       NULL)
                  .status,
              1);
    CHECK_TEXT(mark_in(out, "a"), "100 final");
    CHECK_TEXT(mark_in(out, "b"), " held");
    CHECK_TEXT(mark_in(out, "c"), "100 final"); // the same bytes as a's, so the same rules
    check_refused(with_kit(kit, out, "--regrade", "b"), "only --regrade all");
    check_refused(with_kit(kit, out, "--course", course_file("labs = 01\n[lab 1]\nweight = 2")),
                  "Undo the change");

    CHECK_CONTAINS(with_kit(kit, out, "--regrade", "all").out, "3 graded now");
    CHECK_TEXT(mark_in(out, "a"), "40 final");
    CHECK_TEXT(mark_in(out, "b"), "30 final");
    CHECK_CONTAINS(in(out, "changes.csv"), "\na,,100,40,final,final,");
    CHECK(!strstr(with_kit(kit, out, NULL, NULL).out, "have changed"));
}

TEST(each_part_of_a_lab_is_one_of_its_rules) {
    const char *const changes[][2] = {
        {"labs/01-count-flops/own.h", "// mended\n"},
        {"solutions/01-count-flops/count.c", "// better\n"},
        {"labs/01-count-flops/lab.ini", "correct = 7\n"},
        {"labs/01-count-flops/lab.ini", "[task more]\nfile = more.c\n"}};
    const char *kit = copy_of_kit(), *out = new_out();
    write_file(kit, changes[0][0], "");
    append_to(kit, "labs/01-count-flops/spec.c", "#include \"labs/01-count-flops/own.h\"\n");
    with_kit(kit, out, ZIP({"a/count.c", .text = count_earning(75)}), "--labs=01");
    const char *grades = in(out, "grades.csv");
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        const char *before = in(kit, changes[i][0]);
        append_to(kit, changes[i][0], changes[i][1]);
        CHECK_CONTAINS(with_kit(kit, out, NULL, NULL).out, "have changed");
        CHECK_TEXT(in(out, "grades.csv"), grades);
        write_file(kit, changes[i][0], before);
        CHECK_CONTAINS(with_kit(kit, out, NULL, NULL).out, "0 graded now, 1 graded before");
    }
}

// Returns a copy of a folder in tests/stored.
static const char *copy_of_stored(const char *name) {
    const char *copy = new_folder();
    const char *const argv[] = {"cp", "-r", format("tests/stored/%s/.", name), copy, NULL};
    REQUIRE(run_program(NULL, NULL, argv).status == 0);
    return copy;
}

static void check_same_marks(const char *out, const char *name, const char *ids) {
    const char *const titles[] = {"points",    "max_points",   "status",
                                  "days_late", "late_penalty", "added"};
    g_auto(GStrv) list = g_strsplit(ids, " ", -1);
    for (char **id = list; *id; id++)
        for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
            CHECK_TEXT(format("%s %s", *id, grade_of(out, *id, titles[i])),
                       format("%s %s", *id,
                              grade_of(format("tests/stored/%s/out", name), *id, titles[i])));
}

// tests/stored/README.md says what each student of this class stands for.
TEST(a_released_canvas_class_has_its_marks_until_it_is_regraded) {
    const char *top = copy_of_stored("class-1-canvas"), *out = format("%s/out", top);
    const char *course = format("%s/week3.ini", top);
    CLASS("--out", out, "--course", course, "--merge");
    check_same_marks(out, "class-1-canvas", "1 2 3 4 5 6 7");
    CHECK_CONTAINS(in(out, "problems.csv"), "remark,6,f,\"An earlier peaklab graded");
    CHECK_CONTAINS(in(out, "problems.csv"), "has counted that as one day");

    CHECK_CONTAINS(CLASS(format("%s/download", top), "--out", out).out, "have changed");
    check_same_marks(out, "class-1-canvas", "1 2 3 4 5 6 7");
    CHECK_CONTAINS(in(out, "feedback/2.txt"), "narrow-access");

    CLASS("--out", out, "--regrade", "all");
    CHECK_TEXT(mark_in(out, "6"), "200 final");
    CHECK_CONTAINS(in(out, "changes.csv"), "\n6,f,0,200,final,final,");
    CHECK_CONTAINS(in(out, "feedback/2.txt"), "predicted at");

    CHECK(strcmp(mark_in(out, "7"), "200 final") != 0);
    // Student 7's row is about the late upload, and not about the same file if it came on time too.
    CLASS(ZIP({"g_7_9_triad.cu", .path = format("%s/download/g_LATE_7_18_triad.cu", top)}), "--out",
          out);
    CHECK_TEXT(mark_in(out, "7"), "200 final");

    write_file(out, "adjustments.csv",
               format("%s5,05,,,,,triad_v2.cu,\n", in(out, "adjustments.csv")));
    CLASS("--out", out);
    CHECK_TEXT(mark_in(out, "5"), "200 final");
}

TEST(a_released_moodle_class_gets_its_groups_and_lateness_and_lists_each_change) {
    const char *top = copy_of_stored("class-1-moodle"), *out = format("%s/out", top);
    CLASS("--out", out, "--course", format("%s/week3.ini", top));
    check_same_marks(out, "class-1-moodle", "12 13");
    CLASS("--out", out, "--gradebook", format("%s/worksheet.csv", top));
    CHECK_TEXT(format("%s, %s, %s", mark_in(out, "11"), mark_in(out, "12"), mark_in(out, "13")),
               "160 final, 100 final, 160 final");
    const char *changes = in(out, "changes.csv");
    CHECK_CONTAINS(changes, "\n11,Aa One,,160,,final,The student had no mark before.");
    CHECK_CONTAINS(changes, "\n12,Bb Two,200,100,final,final,\"The student's work is now that of "
                            "Blue in the downloads, and was that of Red.");
    CHECK_CONTAINS(changes, "\n13,Cc Three,100,160,final,final,\"The student's work is now that of "
                            "Red in the downloads, and was that of Blue.");
}
