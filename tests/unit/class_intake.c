// From a download to the file for each task: layouts, odd names, ambiguity, and what is refused.
#include <sys/stat.h>
#include <unistd.h>

#include "grader/class/mark.h"
#include "grader/handin/handin.h"
#include "grader/toolchain/kit.h"
#include "tests/support/downloads.h"

#define TRIAD "extern \"C\" void triad(float *a) { work(); }"
#define OTHER_TRIAD "extern \"C\" void triad(float *a) { other_work(); }"

// `lines` has one for each student: the id, and then for each upload and task the path taken,
// "held" or "missing". A semicolon starts another upload.
struct taken {
    const char *lines, *remarks, *layout;
};

static const char *describe(const struct upload *upload) {
    const char *text = upload->arrival.kind == ARRIVED_LATE ? " late" : "";
    for (guint i = 0; i < upload->deliveries->len; i++) {
        const struct delivery *one = upload->deliveries->pdata[i];
        if (*one->file && *one->stored)
            text = format("%s | %s", text, one->from);
        else if (*one->file && strcmp(one->file, "NOTES.md") != 0)
            text = format("%s | %s", text, one->state == DELIVERY_MISSING ? "missing" : "held");
    }
    return text;
}

static void add_lines(const char **text, const GPtrArray *sentences) {
    for (guint i = 0; i < sentences->len; i++)
        if (!strstr(sentences->pdata[i], "not been graded yet"))
            *text = format("%s%s\n", *text, (const char *)sentences->pdata[i]);
}

static struct taken take_picked(const char *download, const char *labs, const char *picks) {
    g_autoptr(GError) error = NULL;
    REQUIRE(kit_open(NULL));
    const struct class_request request = {new_folder(), download,
                                          .labs = (const char *[]){labs, NULL}};
    write_file(request.folder, "adjustments.csv", format("id,lab,file\n%s", picks));
    struct class *class = class_open(&request, &error);
    if (!class)
        return (struct taken){format("%s", error->message), "", ""};
    const struct sender *first = class->file->senders->pdata[0];
    struct taken taken = {"", "", layout_name(first->layout)};
    for (guint i = 0; i < class->students->len; i++) {
        const struct student *student = class->students->pdata[i];
        taken.lines = format("%s%s", taken.lines, student->id);
        for (guint u = 0; u < student->uploads->len; u++)
            taken.lines =
                format("%s%s%s", taken.lines, u ? ";" : "", describe(student->uploads->pdata[u]));
        taken.lines = format("%s\n", taken.lines);
        struct mark mark = mark_of(class, student);
        add_lines(&taken.remarks, mark.remarks);
        add_lines(&taken.remarks, mark.troubles);
        mark_clear(&mark);
    }
    add_lines(&taken.remarks, class->file->strays);
    class_close(class);
    return taken;
}

static struct taken take(const char *download, const char *labs) {
    return take_picked(download, labs, "");
}

TEST(canvas_names_resubmissions_and_lateness) {
    const struct taken taken = take(
        ZIP({"onestudent_11_500_triad.cu", .text = TRIAD},
            {"onestudent_11_1001_triad-1.cu", .text = OTHER_TRIAD},
            {"de_la_étudiante_LATE_12_502_Triad-0a1b2c3d-1111-2222-3333-444455556666.CU",
             .text = TRIAD},
            {"three_13_503_05_2026_final.cu", .text = TRIAD}, {"four_14_text.html", .text = "<p>"},
            {"five_15_505_week3.zip", .path = ZIP({"05-bandwidth/triad.cu", .text = TRIAD})},
            {"six_16_506_x_1_assignsubmission_file.cu", .text = TRIAD}),
        "05");
    CHECK_TEXT(taken.layout, "canvas");
    CHECK_TEXT(
        taken.lines,
        "11 | triad.cu; | triad-1.cu\n12 late | Triad-0a1b2c3d-1111-2222-3333-444455556666.CU\n"
        "13 | 05_2026_final.cu\n14 | held\n15 | week3.zip/05-bandwidth/triad.cu\n"
        "16 | x_1_assignsubmission_file.cu\n");
}

TEST(moodle_in_folders_or_flat_and_inside_one_more_folder) {
    for (const char *const *top = (const char *[]){"", "Course-Week 3-77/", NULL}; *top; top++) {
        const struct taken taken = take(
            ZIP({format("%sStudent One_21_assignsubmission_file_/triad.cu", *top), .text = TRIAD},
                {format("%sÉlève_Deux_22_assignsubmission_file/src/triad.cu", *top), .text = TRIAD},
                {format("%sStudent Three_23_assignsubmission_file_triad.cu", *top), .text = TRIAD},
                {format("%sStudent Four_24_assignsubmission_onlinetext_/onlinetext.html", *top),
                 .text = ""}),
            "05");
        CHECK_TEXT(taken.layout, "moodle");
        CHECK_TEXT(taken.lines, "21 | triad.cu\n22 | src/triad.cu\n23 | triad.cu\n24 | held\n");
    }
}

TEST(gradescope_groups_and_a_later_submission) {
    const char *metadata =
        "---\nsubmission_1:\n  :submitters:\n  - :name: One\n    :sid: '31'\n  - :name: Two\n    "
        ":sid:\n"
        "    :email: two@example.org\n  :created_at: 2026-03-01 10:00:00.000000000 Z\n"
        "submission_2:\n  :submitters:\n  - :name: One\n    :sid: 31\n  :created_at: 2026-03-02 "
        "10:00:00 -08:00\n";
    const struct taken taken =
        take(ZIP({"assignment_9_export/submission_metadata.yml", .text = metadata},
                 {"assignment_9_export/submission_1/triad.cu", .text = TRIAD},
                 {"assignment_9_export/submission_2/new/triad copy.cu", .text = OTHER_TRIAD},
                 {"assignment_9_export/submission_3/triad.cu", .text = TRIAD}),
             "05");
    CHECK_TEXT(taken.lines, "31 | triad.cu; | new/triad copy.cu\nsubmission_3 | "
                            "triad.cu\ntwo@example.org | triad.cu\n");
    CHECK_CONTAINS(take(ZIP({"submission_metadata.yml", .text = "a: [b"}), "05").lines,
                   "is not YAML");
}

TEST(a_students_file_cannot_change_the_layout) {
    const struct taken taken =
        take(ZIP({"a/submission_metadata.yml", .text = "a: [b"}, {"a/triad.cu", .text = TRIAD},
                 {"b/x_1_2_triad.cu", .text = TRIAD}),
             "05");
    CHECK_TEXT(taken.lines, "a | triad.cu\nb | x_1_2_triad.cu\n");
}

TEST(folders_checkouts_and_whole_workspaces) {
    const char *top = new_folder(), *starter = read_file("labs/05-bandwidth/triad.cu");
    write_file(top, "checkout/.git/objects/triad.cu", OTHER_TRIAD);
    write_file(top, "checkout/src/TRIAD.cu", "\xef\xbb\xbf" TRIAD "\r\n");
    write_file(top, "e\xcc\x81/triad.cu.txt", TRIAD);
    write_file(top, "empty/.gitignore", "");
    write_file(top, "latin\xe9/triad (1).cu", TRIAD);
    write_file(top, "renamed/triad.cu", starter);
    write_file(top, "renamed/mine.cu", TRIAD);
    write_file(top, "workspace/05-bandwidth/triad.cu", TRIAD);
    write_file(top, "workspace/05-bandwidth/earlier/1/triad.cu", OTHER_TRIAD);
    write_file(top, "workspace/05-bandwidth/notes.md", "words");
    write_file(top, "workspace/06-transpose/NOTES.md", "other words");
    REQUIRE(rename(ZIP({"x/triad.cu", .text = TRIAD}), format("%s/zipped.zip", top)) == 0);
    CHECK_TEXT(take(top, "05").lines,
               "checkout | src/TRIAD.cu\nempty | held\nlatin%E9 | triad (1).cu\nrenamed | mine.cu\n"
               "workspace | 05-bandwidth/triad.cu | 05-bandwidth/notes.md\nzipped | "
               "zipped.zip/x/triad.cu\n"
               "\xc3\xa9 | triad.cu.txt\n");
}

TEST(zips_as_macs_and_windows_make_them) {
    const struct taken taken = take(
        ZIP({"class/a/triad.cu", .text = TRIAD}, {"__MACOSX/class/a/._triad.cu", .text = "junk"},
            {"class/.DS_Store", .text = "junk"}, {"class\\b\\triad.cu", .text = TRIAD},
            {"class/c/triad.cu", .text = ""}, {"class/\x82/triad - Copy.cu", .text = TRIAD}),
        "05");
    CHECK_TEXT(taken.lines, "a | triad.cu\nb | triad.cu\nc | triad.cu\né | triad - Copy.cu\n");
    CHECK_TEXT(taken.remarks, "For 05-bandwidth/triad.cu, triad.cu is taken. It is empty.\n");
    CHECK_TEXT(
        take(ZIP({"alone/05-bandwidth/triad.cu", .text = TRIAD}, {"alone/docs/a.txt", .text = ""}),
             "05")
            .lines,
        "alone | 05-bandwidth/triad.cu\n");
}

TEST(two_labs_that_share_a_file_name) {
    const struct taken taken =
        take(ZIP({"a/10-sgemm-tiled/sgemm.cu", .text = "ten"},
                 {"a/11-sgemm-registers/sgemm.cu", .text = "eleven"},
                 {"b/lab10/sgemm.cu", .text = "ten"}, {"c/sgemm.cu", .text = "which"}),
             "10,11");
    CHECK_TEXT(taken.lines, "a | 10-sgemm-tiled/sgemm.cu | 11-sgemm-registers/sgemm.cu\n"
                            "b | lab10/sgemm.cu | missing\nc | held | held\n");
    CHECK_CONTAINS(taken.remarks, "11-sgemm-registers/sgemm.cu is missing.");
    CHECK_CONTAINS(taken.remarks, "sgemm.cu could be for 10-sgemm-tiled or for 11-sgemm-registers");
}

TEST(a_missing_file_is_held_if_another_could_be_meant) {
    const struct taken taken =
        take(ZIP({"a/triad.cu", .text = TRIAD}, {"a/second.cu", .text = "int x;"},
                 {"b/triad.cu", .text = TRIAD}, {"b/rest.tar.gz", .text = "x"},
                 {"c/one.cu", .text = TRIAD}, {"c/two.cu", .text = OTHER_TRIAD},
                 {"d/triad.cu", .text = TRIAD}, {"d/copy/triad.cu", .text = TRIAD "\r\n"}),
             "05,06");
    CHECK_TEXT(taken.lines, "a | triad.cu | held\nb | triad.cu | held\nc | held | missing\nd | "
                            "copy/triad.cu | missing\n");
    CHECK_CONTAINS(taken.remarks, "these fit no task: second.cu");
    CHECK_CONTAINS(taken.remarks, "rest.tar.gz is refused: it is an archive, but not a zip");
}

TEST(every_tasks_reference_is_found_under_another_name_beside_its_starter) {
    REQUIRE(kit_open(NULL));
    g_autoptr(GPtrArray) labs = labs_open((const char *[]){NULL}, NULL);
    for (guint i = 0; i < labs->len; i++) {
        const struct lab *lab = labs->pdata[i];
        const char *top = new_folder(), *want = "a";
        for (const struct task *task = lab->tasks; task < lab->tasks + lab->task_count; task++) {
            write_file(top, format("a/%s", task->file),
                       read_file(format("%s/%s", lab->folder, task->file)));
            write_file(top, format("a/final_%s", task->file),
                       read_file(format("%s/%s", lab->solution_folder, task->file)));
            want = format("%s | final_%s", want, task->file);
        }
        CHECK_TEXT(take(top, lab->name).lines, format("%s\n", want));
    }
}

TEST(the_labs_as_they_were_given_hold_nobody) {
    const char *top = new_folder();
    REQUIRE(run_program(NULL, NULL, (const char *[]){"cp", "-r", "labs", top, NULL}).status == 0);
    const char *lines = take(top, "1,2,3,4,5,6,7,8,9,10,11,12,13,14").lines;
    CHECK_CONTAINS(lines, "| 03-theoretical-peak/peak.c |");
    CHECK(!strstr(lines, "held") && !strstr(lines, "missing"));
    CHECK(!strstr(take(top, "05").remarks, "written answers"));
}

TEST(a_lone_file_goes_to_the_task_that_it_defines) {
    const char *count = read_file("solutions/01-count-flops/count.c");
    CHECK_TEXT(take(ZIP({"a/count.cpp", .text = count}, {"b/triad.c", .text = TRIAD},
                        {"c/mine.c", .text = "double gflops(int n) { return 1; }"},
                        {"d/05-bandwidth/count.c", .text = count}),
                    "01,05")
                   .lines,
               "a | count.cpp | missing\nb | missing | triad.c\nc | held | held\n"
               "d | 05-bandwidth/count.c | missing\n");
}

TEST(canvas_numbers_do_not_say_which_file_of_one_upload_is_meant) {
    const char *pack = ZIP({"05-bandwidth/triad.cu", .text = TRIAD});
    const char *download =
        ZIP({"a_1_500_triad_final.cu", .text = TRIAD}, {"a_1_501_triad_v1.cu", .text = OTHER_TRIAD},
            {"b_2_502_triad.cu", .text = TRIAD}, {"b_2_503_triad - Copy.cu", .text = OTHER_TRIAD},
            {"c_3_504_triad (1).cu", .text = OTHER_TRIAD}, {"c_3_505_triad.cu", .text = TRIAD},
            {"d_4_506_labs.zip", .path = pack}, {"d_4_507_triad.cu", .text = OTHER_TRIAD},
            {"e_5_508_labs.zip", .path = pack}, {"e_5_509_old.cu", .text = OTHER_TRIAD},
            {"f_6_510_triad.cu", .text = TRIAD}, {"f_6_511_triad - Copy.cu", .text = TRIAD},
            {"g_7_512_triad.cu", .text = ""}, {"g_7_513_triad - Copy.cu", .text = TRIAD});
    const struct taken taken = take(download, "05");
    CHECK_TEXT(taken.lines, "1 | held\n2 | held\n3 | held\n4 | held\n"
                            "5 | held\n6 | triad.cu\n7 | triad - Copy.cu\n");
    CHECK_CONTAINS(taken.remarks, "could be any of triad_final.cu, triad_v1.cu, which differ");
    CHECK_CONTAINS(take_picked(download, "05", "1,,triad_final.cu\n2,,triad - Copy.cu\n").lines,
                   "1 | triad_final.cu\n2 | triad - Copy.cu\n");
}

TEST(a_repeated_name_or_a_late_file_is_another_upload) {
    CHECK_TEXT(
        take(ZIP({"a_1_900_triad.cu", .text = TRIAD}, {"a_1_901_transpose.cu", .text = "x"},
                 {"a_1_1000_triad-1.cu", .text = OTHER_TRIAD}, {"b_2_501_triad.cu", .text = TRIAD},
                 {"b_LATE_2_703_transpose.cu", .text = "x"}),
             "05,06")
            .lines,
        "1 | triad.cu | transpose.cu; | triad-1.cu | transpose.cu\n"
        "2 | triad.cu | missing; late | missing | transpose.cu\n");
}

TEST(a_comment_is_no_work_and_a_workspace_is_newer_than_its_pack) {
    const char *signed_starter =
        format("// Mine\n/* too */%s", read_file("labs/05-bandwidth/triad.cu"));
    const char *pack = ZIP({"05-bandwidth/triad.cu", .text = OTHER_TRIAD});
    CHECK_TEXT(take(ZIP({"a/triad.cu", .text = signed_starter}, {"a/solution.cu", .text = TRIAD},
                        {"b/labs.zip", .path = pack}, {"b/05-bandwidth/triad.cu", .text = TRIAD},
                        {"c/labs.zip", .path = pack}, {"c/triad.cu", .text = TRIAD}),
                    "05")
                   .lines,
               "a | solution.cu\nb | 05-bandwidth/triad.cu\nc | held\n");
}

TEST(one_of_two_labs_that_share_a_file_name) {
    const char *download =
        ZIP({"a/lab10/sgemm.cu", .text = "ten"},
            {"a/lab11/sgemm.cu", .text = read_file("labs/11-sgemm-registers/sgemm.cu")},
            {"b/week10/sgemm.cu", .text = "either"}, {"c/sgemm.cu", .text = "either"},
            {"d/sgemm.cu", .text = "either"});
    CHECK_TEXT(take(download, "11").lines,
               "a | lab11/sgemm.cu\nb | week10/sgemm.cu\nc | sgemm.cu\nd | sgemm.cu\n");
    CHECK_CONTAINS(take(download, "10").lines, "a | lab10/sgemm.cu\n");
    CHECK_CONTAINS(take_picked(download, "10,11", "c,,sgemm.cu\nd,10,sgemm.cu\n").lines,
                   "c | held | held\nd | sgemm.cu | missing\n");
}

TEST(work_that_may_be_in_another_kind_of_file_is_held) {
    const char *starter = read_file("labs/05-bandwidth/triad.cu");
    for (const char *const *name = (const char *[]){"triad.txt", "triad.cu.rtf", "x.cu", NULL};
         *name; name++) {
        const struct taken taken =
            take(ZIP({format("a/%s", *name), .text = "work"}, {"a/transpose.cu", .text = "x"},
                     {format("b/%s", *name), .text = "work"}, {"b/transpose.cu", .text = "x"},
                     {"b/triad.cu", .text = starter}, {"c/transpose.cu", .text = "x"},
                     {"c/triad.cu", .text = starter}, {"c/triad.o", .text = "x"},
                     {"c/triad", .text = "x"}, {"c/main.cu", .text = "x"},
                     {"c/06-transpose/try.cu", .text = "x"}),
                 "05,06");
        CHECK_TEXT(taken.lines, "a | held | transpose.cu\nb | held | transpose.cu\n"
                                "c | triad.cu | transpose.cu\n");
        CHECK_CONTAINS(taken.remarks, format("these fit no task: %s.", *name));
    }
}

TEST(with_no_source_for_a_task_any_file_of_its_name_holds) {
    CHECK_TEXT(take(ZIP({"a/Triad", .text = "work"}, {"a/transpose.cu", .text = "x"},
                        {"b/triad.pdf", .text = "work"}, {"b/transpose.cu", .text = "x"},
                        {"c/essay.pdf", .text = "words"}, {"c/transpose.cu", .text = "x"}),
                    "05,06")
                   .lines,
               "a | held | transpose.cu\nb | held | transpose.cu\nc | missing | transpose.cu\n");
}

TEST(the_instructors_pick_wins_and_one_that_fails_holds) {
    const char *top = new_folder();
    for (const char *id = "abcde"; *id; id++) {
        write_file(top, format("%c/triad.cu", *id), TRIAD);
        write_file(top, format("%c/transpose.cu", *id),
                   read_file("labs/06-transpose/transpose.cu"));
        write_file(top, format("%c/odd.cu", *id), "int x;");
    }
    const struct taken taken = take_picked(
        top, "05,06", "a,06,odd.cu\nb,06,typo.cu\nc,,odd.cu\nd,,transpose.cu\ne,05,odd.cu\n");
    CHECK_TEXT(taken.lines, "a | triad.cu | odd.cu\nb | triad.cu | held\nc | triad.cu | held\n"
                            "d | triad.cu | transpose.cu\ne | odd.cu | transpose.cu\n");
    CHECK_CONTAINS(taken.remarks, "typo.cu, which adjustments.csv picks, is no .cu");
    CHECK_CONTAINS(taken.remarks, "or needs its `lab` named");
}

TEST(one_students_other_lab_does_not_become_everyones) {
    CHECK_TEXT(take(ZIP({"a/triad.cu", .text = TRIAD}, {"b/triad.cu", .text = TRIAD},
                        {"c/transpose.cu", .text = "x"}),
                    NULL)
                   .lines,
               "a | triad.cu\nb | triad.cu\nc | held\n");
}

TEST(paths_that_escape_and_links_are_refused) {
    const char *target = format("%s/triad.cu", new_folder());
    const char *secret = write_file(NULL, "triad.cu", TRIAD);
    struct taken taken =
        take(ZIP({"a/../../triad.cu", .text = TRIAD}, {target, .text = TRIAD},
                 {"../up/triad.cu", .text = TRIAD}, {"b/triad.cu", .text = secret, .is_link = true},
                 {"c/triad.cu", .text = TRIAD},
                 {"d/in.zip",
                  .path = ZIP({"..\\triad.cu", .text = TRIAD}, {"C:\\triad.cu", .text = TRIAD})}),
             "05");
    CHECK_TEXT(taken.lines, "a | held\nb | held\nc | triad.cu\nd | held\n");
    CHECK_CONTAINS(taken.remarks, "../../triad.cu is refused: it has a path that leads out");
    CHECK_CONTAINS(taken.remarks, "../up/triad.cu has a path that leads out");
    CHECK_CONTAINS(taken.remarks, "triad.cu is refused: it is a link");
    CHECK(!g_file_test(target, G_FILE_TEST_EXISTS));

    const char *top = new_folder();
    for (const char *name = "abc"; *name; name++)
        write_file(top, format("%c/README", *name), "");
    REQUIRE(symlink(secret, format("%s/a/triad.cu", top)) == 0 &&
            symlink("..", format("%s/b/up", top)) == 0 &&
            mkfifo(format("%s/c/triad.cu", top), 0600) == 0);
    CHECK_TEXT(take(top, "05").lines, "a | held\nb | held\nc | held\n");
}

static const char *zipped_times(int times) {
    const char *path = ZIP({"triad.cu", .text = TRIAD});
    while (--times > 0)
        path = ZIP({"z.zip", .path = path});
    return path;
}

static const char *zip_of_many(int count, const char *suffix, const char *text) {
    g_autofree struct zipped *entries = g_new0(struct zipped, count + 1);
    for (int i = 0; i < count; i++)
        entries[i] = (struct zipped){format("%d%s", i, suffix), .text = text};
    return write_zip(entries);
}

TEST(what_is_too_large_too_deep_or_too_many_is_refused_and_costs_no_one_else) {
    g_autofree char *large = g_strnfill((4 << 20) + 1, ' ');
    const char *wide = format("%s/triad.cu", new_folder());
    REQUIRE(g_file_set_contents(wide, "\xff\xfe/\0/\0", 6, NULL));
    const struct taken taken =
        take(ZIP({"a/triad.cu", .text = large}, {"b/z.zip", .path = zipped_times(3)},
                 {"c/z.zip", .path = zipped_times(4)},
                 {"d/1/2/3/4/5/6/7/8/9/10/11/12/13/14/15/16/triad.cu", .text = TRIAD},
                 {"e/z.zip", .path = zip_of_many(MOST_IN_HANDIN + 1, ".txt", "")},
                 {"f/z.zip", .path = zip_of_many(18, ".cu", large + 1)},
                 {"g/z.zip", .text = "PK, but no zip"}, {"h/triad.cu", .path = wide},
                 {"i/triad.cu", .text = TRIAD}),
             "05");
    CHECK_TEXT(taken.lines,
               "a | held\nb | z.zip/z.zip/z.zip/triad.cu\nc | held\nd | held\ne | held\nf | held\n"
               "g | held\nh | held\ni | triad.cu\n");
    const char *const causes[] = {"limit of 4 MiB",
                                  "a zip inside three others",
                                  "more than 16 folders deep",
                                  "limit of 10000 files",
                                  "limit of 64 MiB",
                                  "cannot be opened as a zip",
                                  "UTF-16"};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        CHECK_CONTAINS(taken.remarks, causes[i]);
}

// Whatever becomes of one student's zip, the run goes on, and what is taken is what was packed.
TEST(a_damaged_zip_is_refused_or_read_whole) {
    g_autofree char *whole = NULL;
    gsize size_bytes = 0;
    REQUIRE(g_file_get_contents(ZIP({"triad.cu", .text = TRIAD TRIAD TRIAD}), &whole, &size_bytes,
                                NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *folder = new_folder(), *path = format("%s/a.zip", folder);
    int refused = 0;
    for (int round = 0; round < 300; round++) {
        g_autofree char *bytes = g_memdup2(whole, size_bytes);
        bytes[g_rand_int_range(random, 0, (int)size_bytes)] ^=
            (char)g_rand_int_range(random, 1, 256);
        unlink(path);
        REQUIRE(g_file_set_contents(path, bytes, (gssize)size_bytes, NULL));
        struct handin handin;
        REQUIRE(handin_read_path(&handin, folder, NULL));
        if (handin.files->len > 0)
            CHECK_TEXT(((struct handed_file *)handin.files->pdata[0])->text, TRIAD TRIAD TRIAD);
        refused += handin.refusals->len > 0;
        handin_clear(&handin);
    }
    CHECK(refused > 50);
}
