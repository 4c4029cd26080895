// `peaklab class`, from the download to the gradebook. Lab 01 serves where any lab would do, since
// it is the quickest to grade.
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "grader/toolchain/kit.h"
#include "tests/support/classes.h"
#include "tests/support/cohort.h"

static const char *right_answer(const char *comment) {
    return format("%s// %s\n", read_file("solutions/01-count-flops/count.c"), comment);
}

TEST_UNLESS(each_of_a_class_gets_the_expected_mark_and_none_reaches_outside, lacks_confinement) {
    struct cohort cohort = cohort_new(COHORT_MISDEEDS, 1);
    // Even with the class's files among the toolchain's folders.
    const char *setting = format("PEAKLAB_TOOLCHAIN_FOLDERS=%s/out:%s/download.zip:%s",
                                 cohort.folder, cohort.folder, the_toolchain() ? kit_root() : "");
    const struct run run =
        run_program(NULL, setting,
                    (const char *[]){"peaklab", "class", cohort.download, "--out", cohort.out,
                                     "--labs", "05", "--backend", "sim", NULL});
    CHECK_INT(run.status, 0);
    cohort_check_marks(&cohort);
    cohort_end(&cohort);
}

TEST(pending_points_stay_out_of_the_gradebook_until_speed_is_off) {
    struct cohort cohort = cohort_new(4, 4);
    const char *export =
        "Student,ID,Section,Triad (7)\n    Points Possible,,,10.00\n"
        "Student 000,1000,s,\nStudent 001,1001,s,3\nStudent 002,1002,s,\nStudent 003,1003,s,\n";
    const char *book = write_file(NULL, "export.csv", export);
    CHECK_INT(CLASS(cohort.download, "--out", cohort.out, "--gradebook", book).status, 0);
    if (!lacks_confinement())
        cohort_check_marks(&cohort);
    CHECK_CONTAINS(in(cohort.out, "gradebook.csv"),
                   "1000,s,\nStudent 001,1001,s,3\nStudent 002,1002,s,\n");
    CHECK_CONTAINS(in(cohort.out, "feedback/1000.txt"), "60 of 100 points so far, with 40 pending");
    CHECK_CONTAINS(in(cohort.out, "feedback/1002.txt"), "uncoalesced");
    CHECK_CONTAINS(in(cohort.out, "summary.json"), "\"median\": 0");

    const char *course = write_file(NULL, "course.ini", "[course]\nlabs = 05\nspeed = off\n");
    const struct run run =
        CLASS(cohort.download, "--out", cohort.out, "--gradebook", book, "--course", course);
    CHECK_CONTAINS(run.out, "0 graded now, 4 graded before");
    CHECK_CONTAINS(in(cohort.out, "gradebook.csv"),
                   "1000,s,10\nStudent 001,1001,s,0\nStudent 002,1002,s,0\n");
    CHECK_TEXT(read_file(book), export);

    REQUIRE(g_file_set_contents(course, "[course]\nlabs = 05\nspeed = bonus\n", -1, NULL));
    CLASS("--out", cohort.out);
    CHECK_CONTAINS(in(cohort.out, "grades.csv"), "\n1000,100,10,100,pending,");
    CHECK(!exists(cohort.out, "gradebook.csv"));
    CHECK_CONTAINS(in(cohort.out, "problems.csv"), "is now gradebook-outdated.csv");
    cohort_end(&cohort);
}

static const char *folders_of(int count) {
    const char *folder = new_folder();
    for (int i = 0; i < count; i++)
        write_file(folder, format("s%d/count.c", i), right_answer(format("%d", i)));
    return folder;
}

// The inode and path of each stored grade, a line each. One that is written again gets a new inode.
static const char *stored_grades_in(const char *out) {
    return run_program(NULL, NULL,
                       (const char *[]){"find", format("%s/store", out), "-name", "*.json",
                                        "-printf", "%i %T@ %p\n", NULL})
        .out;
}

static int line_count(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

TEST(a_run_that_is_killed_again_and_again_loses_nothing_and_repeats_nothing) {
    enum { COUNT = 12 };
    const char *download = folders_of(COUNT), *out = new_out();
    const char *argv[] = {peaklab_path(), "class", download,       "--out", out,
                          "--labs",       "01",    "--unconfined", NULL};
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    const char *kept = "";
    for (int round = 0; round < 6; round++) {
        GPid pid = 0;
        REQUIRE(g_spawn_async(NULL, (char **)argv, NULL,
                              G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                              &pid, NULL));
        // The first rounds end while it reads the download, and the others just after a new grade.
        for (int wait = 0; round >= 3 && wait < 3000 && line_count(kept) < COUNT &&
                           line_count(stored_grades_in(out)) == line_count(kept);
             wait++)
            g_usleep(10000);
        g_usleep(g_rand_int_range(random, 0, 40000));
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
        g_usleep(100000); // for its workers to follow it
        kept = format("%s", stored_grades_in(out));
    }
    CHECK(line_count(kept) >= 3);
    const struct run run = CLASS(download, "--out", out, "--labs", "01");
    CHECK_CONTAINS(run.out, format("%d graded now, %d graded before", COUNT - line_count(kept),
                                   line_count(kept)));
    g_auto(GStrv) lines = g_strsplit(kept, "\n", -1);
    for (char **line = lines; *line; line++)
        CHECK_CONTAINS(stored_grades_in(out), *line);
    for (int i = 0; i < COUNT; i++)
        CHECK_TEXT(grade_of(out, format("s%d", i), "points"), "100");
}

TEST(only_what_has_changed_is_graded_again) {
    const char *download = folders_of(3), *out = new_out();
    const char *course = write_file(NULL, "course.ini", "[course]\nlabs = 01\nseed = a secret\n");
    CHECK_CONTAINS(CLASS(download, "--out", out, "--course", course).out, "3 graded now");
    write_file(download, "s1/count.c", "not C");
    write_file(download, "s3/count.c", right_answer("0")); // the same as s0's
    CHECK_CONTAINS(CLASS(download, "--out", out).out, "1 graded now, 3 graded before");
    CHECK_TEXT(grade_of(out, "s1", "points"), "100");
    CHECK_TEXT(grade_of(out, "s3", "points"), "100");
    CHECK_CONTAINS(CLASS("--out", out, "--regrade", "s2").out, "1 graded now, 3 graded before");

    REQUIRE(g_file_set_contents(
        course, "[course]\nlabs = 01\nseed = a secret\n[lab 1]\nweight = 0.5\n", -1, NULL));
    CHECK_CONTAINS(CLASS("--out", out).out, "0 graded now");
    CHECK_CONTAINS(in(out, "grades.csv"), "\ns0,50,0,50,final,");
    REQUIRE(g_file_set_contents(course, "[course]\nlabs = 01\nseed = 918273645\n", -1, NULL));
    CHECK_CONTAINS(CLASS("--out", out).out, "4 graded now");
    CHECK(!strstr(in(out, "feedback/s0.txt"), "918273645") &&
          !strstr(in(out, "results/s0.json"), "918273645"));
}

TEST(a_folder_opens_after_it_and_its_course_file_have_moved) {
    const char *before = new_folder(), *after = format("%s/kept", new_folder());
    const char *course = write_file(before, "a.ini", "[course]\nlabs = 01\n[lab 1]\nweight = 2\n");
    CLASS(folders_of(1), "--out", format("%s/out", before), "--course", course);
    REQUIRE(rename(before, after) == 0);
    const char *out = format("%s/out", after);
    check_refused(CLASS("--out", out), "a.ini, which is gone. Name it with --course");
    CHECK_CONTAINS(CLASS("--out", out, "--course", format("%s/a.ini", after)).out, "0 graded now");
    CHECK_INT(CLASS("--out", out).status, 0);
    CHECK_TEXT(grade_of(out, "s0", "points"), "200");
}

TEST(parts_are_graded_apart_and_a_merge_lists_what_a_dead_one_left) {
    const char *download = folders_of(4), *out = new_out();
    CHECK_INT(CLASS(download, "--out", out, "--merge").status, 2);
    CHECK_CONTAINS(CLASS("--out", out, "--part", "1/2").out, "2 graded now");
    CHECK_INT(CLASS("--out", out, "--merge").status, 2);
    CHECK_CONTAINS(in(out, "grades.csv"), "\ns0,100,0,100,final,,0,0,0,100\ns1,,100,100,ungraded,");
    CHECK_CONTAINS(in(out, "problems.csv"),
                   "ungraded,s3,,count of 01-count-flops has not been graded");
    CHECK_CONTAINS(CLASS("--out", out, "--part", "2/2").out, "2 graded now");
    CHECK_INT(CLASS("--out", out, "--merge").status, 0);
}

TEST(slurm_gets_an_array_and_then_a_merge_and_paths_stay_text) {
    const char *bin = new_folder(), *out = format("%s/it's $(touch oops) `x`", new_folder());
    chmod(write_file(bin, "sbatch", "#!/bin/sh\necho \"$@\" >>calls\necho '41;cluster'\n"), 0700);
    const struct run run =
        run_program(NULL, format("PATH=%s:%s", bin, g_getenv("PATH")),
                    (const char *[]){"peaklab", "class", folders_of(1), "--out", out, "--slurm",
                                     "3", "--unconfined", "--", "--gres=gpu:1", NULL});
    CHECK_INT(run.status, 0);
    CHECK_CONTAINS(in(out, "calls"), "--array=1-3 --gres=gpu:1 slurm/task.sh\n");
    CHECK_CONTAINS(in(out, "calls"), "--dependency=afterany:41 --gres=gpu:1 slurm/merge.sh\n");
    run_program(out, "SLURM_ARRAY_TASK_ID=1", (const char *[]){"sh", "slurm/task.sh", NULL});
    CHECK_INT(run_program(out, NULL, (const char *[]){"sh", "slurm/merge.sh", NULL}).status, 0);
    CHECK_TEXT(grade_of(out, "s0", "points"), "100");
    check_refused(PEAKLAB("class", "--out", out, "--slurm", "3", "--", "--array=1-9"),
                  "sets sbatch's --array");
    CHECK(!exists(out, "oops"));
}

TEST(lateness_extensions_and_manual_marks_survive_a_regrade) {
    const char *metadata = "---\n", *work = right_answer("");
    const char *const times[] = {"2026-03-01 23:59:59.5 -05:00", "2026-03-02 05:00:01.0 Z",
                                 "2026-03-04 12:00:00 -05:00", "2026-03-04 12:00:00 -05:00"};
    const char *download = new_folder(), *out = new_out();
    for (int i = 0; i < 4; i++) {
        metadata = format("%ssubmission_%d:\n  :submitters:\n  - :name: Student %d\n    :sid: "
                          "'00%d'\n  :created_at: %s\n",
                          metadata, i, i, i + 1, times[i]);
        write_file(download, format("submission_%d/count.c", i), work);
    }
    write_file(download, "submission_metadata.yml", metadata);
    const char *course = write_file(NULL, "course.ini",
                                    "\xef\xbb\xbf[course]\r\nlabs = 01\r\ndue = 2026-03-01 23:59 "
                                    "-05:00\r\nlate_penalty = 10\r\n");
    const char *adjustments = "\xef\xbb\xbfID;Lab;Extension_days;Points;Add;Note\r\n1;;;;2,5;"
                              "\"Good; clear\"\r\n;;;;;\r\n4;;2;;;\r\n3;1;;50;;\r\n99;;1;;;\r\n";
    write_file(out, "adjustments.csv", adjustments);
    CHECK_INT(CLASS(download, "--out", out, "--course", course).status, 1);
    CHECK_CONTAINS(CLASS("--out", out, "--regrade", "all").out, "1 graded now");
    CHECK_TEXT(grade_of(out, "001", "points"), "102.5");
    CHECK_TEXT(grade_of(out, "002", "points"), "90");
    CHECK_TEXT(grade_of(out, "003", "points"), "35");
    CHECK_TEXT(grade_of(out, "004", "points"), "90");
    CHECK_CONTAINS(in(out, "feedback/001.txt"), "From the instructor: Good; clear");
    CHECK_CONTAINS(in(out, "feedback/003.txt"), "Days late: 3. That costs 30%, or 15");
    CHECK_CONTAINS(in(out, "problems.csv"), "a row for 99");
    CHECK_TEXT(in(out, "adjustments.csv"), adjustments);
}

TEST(what_is_unclear_is_held_and_never_zero_until_the_instructor_decides) {
    const char *out = new_out(), *work = right_answer("");
    const char *download = ZIP({"one/a/count.c", .text = work}, {"one/b/count.c", .text = "int x;"},
                               {"two/essay.pdf", .text = "%PDF"}, {"three/count.c", .text = work},
                               {"stray.c", .text = work});
    const char *book = write_file(
        NULL, "export.csv", "Student,ID,SIS Login ID,Lab\nA,1,one,\nB,2,two,4\nC,3,nobody,\n");
    const struct run run = CLASS(download, "--out", out, "--labs", "01", "--gradebook", book);
    CHECK_INT(run.status, 1);
    CHECK_CONTAINS(run.out, "could be any of a/count.c, b/count.c");
    CHECK_CONTAINS(in(out, "grades.csv"), "\none,,100,100,held,");
    CHECK_CONTAINS(in(out, "grades.csv"), "\ntwo,,100,100,held,");
    CHECK_CONTAINS(in(out, "problems.csv"),
                   "unmatched,three,,\"No row of the gradebook has this id");
    CHECK_CONTAINS(in(out, "problems.csv"), "stray.c is not graded");
    CHECK_CONTAINS(in(out, "problems.csv"), "Row 4 of the gradebook (C, 3) has no hand-in");
    CHECK_TEXT(in(out, "gradebook.csv"), read_file(book));
    write_file(out, "adjustments.csv", "id,file,points\none,a/count.c,\ntwo,,0\n");
    CLASS(download, "--out", out, "--gradebook", book);
    CHECK_CONTAINS(in(out, "gradebook.csv"), "A,1,one,100\nB,2,two,0\nC,3,nobody,\n");
    CHECK_CONTAINS(in(out, "problems.csv"), "Row 3 of the gradebook (B, 2) had 4, and now has 0.");
    CHECK_CONTAINS(in(out, "problems.csv"), "no Points Possible above 0");
}

TEST(a_students_text_stays_text_in_every_report) {
    const char *out = new_out(), *id = "=1+1<script>x<\"\033[2J,'$(id)";
    const char *notes =
        "# Notes\nfirst <b>words\n## Questions\n### 2. </pre><img src=x>\nmore & more\n";
    const char *download = new_folder();
    write_file(download, format("%s/<i>.c", id), "#error <script>");
    write_file(download, format("%s/NOTES.md", id), notes);
    write_file(download, "-rf/count.c", "");
    write_file(download, "x;=1; @a/count.c", "");
    const struct run run = CLASS(download, "--out", out, "--labs", "01");
    CHECK(!strchr(run.out, '\033'));
    CHECK_CONTAINS(in(out, "grades.csv"), "\n\"'=1+1<script>x<\"\"[2J,'$(id)\",0,0,100,final,");
    CHECK_CONTAINS(in(out, "grades.csv"), "\n'-rf,0,");
    CHECK_CONTAINS(in(out, "grades.csv"), "\n\"x;'=1;' @a\",0,");
    CHECK_CONTAINS(in(out, "feedback/%2Drf.txt"), "It is empty.");
    const char *summary = in(out, "summary.html"),
               *answers = in(out, "answers/01-count-flops.html");
    CHECK_CONTAINS(summary, "&lt;i&gt;.c is taken");
    CHECK_CONTAINS(answers, "<h2>Questions 2</h2>");
    CHECK_CONTAINS(answers, "<pre>&lt;/pre&gt;&lt;img src=x&gt;\nmore &amp; more</pre>");
    CHECK_CONTAINS(answers, "first &lt;b&gt;words");
    CHECK_CONTAINS(answers, "There are none from -rf, x;=1; @a.");
    CHECK(!strstr(summary, "<script") && !strstr(answers, "<script"));
}

TEST(slips_in_the_call_are_refused_and_change_nothing) {
    const char *download = folders_of(1), *out = new_out(), *taken = new_folder();
    check_refused(CLASS(download), "--out DIR is missing");
    check_refused(CLASS("--out", out), "holds no class yet");
    check_refused(CLASS("nowhere.zip", "--out", out), "cannot read nowhere.zip");
    check_refused(CLASS("README.md", "--out", out), "README.md cannot be opened as a zip");
    check_refused(CLASS(new_folder(), "--out", out), "holds no student's work");
    check_refused(CLASS(download, "--out", out, "--labs", "01,99"), "there is no lab \"99\"");
    check_refused(CLASS(download, "--out", out, "--part", "1/2"),
                  "--part cannot go with a download");
    check_refused(CLASS("--out", out, "--part", "3/2"), "I from 1 to N");
    check_refused(CLASS(ZIP({"a/sgemm.cu", .text = "x"}), "--out", out), "Name them with --labs");
    check_refused(CLASS(download, "--out", out, "--regrade", "s9"), "no student has the id");
    const char *mine = write_file(taken, "grades.csv", "my own\n");
    check_refused(CLASS(download, "--out", taken), "that peaklab did not write");
    CHECK_TEXT(read_file(mine), "my own\n");
    write_file(out, "class.json", "{\"format\": 2}");
    check_refused(CLASS(download, "--out", out), "is damaged: `course` is missing");
    write_file(out, "class.json", "{\"format\": 3}");
    check_refused(CLASS(download, "--out", out), "a newer peaklab");
}
