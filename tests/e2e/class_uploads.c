// `peaklab class` over several downloads: nothing is lost, and each version has its own lateness.
#include "tests/support/classes.h"

#define TERMS "labs = 01, 03\ndue = 2026-10-01 23:59 -04:00\nlate_penalty = 10%\n"

static const char export[] = "Student,ID,SIS Login ID,Week (7)\n    Points Possible,,,200\n"
                             "\"One, Al\",1,one,\n\"Two, Bo\",2,two,\n\"Three, Cy\",3,three,\n";

TEST(a_late_upload_costs_nothing_that_came_on_time) {
    const char *out = new_out(), *book = write_file(NULL, "export.csv", export);
    CLASS(ZIP({"oneal_1_10_count.c", .text = count_earning(100)},
              {"oneal_1_11_peak.c", .text = peak_earning(100)},
              {"twobo_2_12_count.c", .text = count_earning(100)},
              {"threecy_3_13_count.c", .text = count_earning(50)}),
          "--out", out, "--course", course_file(TERMS));
    const struct run run = CLASS(ZIP({"oneal_LATE_1_20_count-1.c", .text = count_earning(100)},
                                     {"oneal_LATE_1_21_peak-1.c", .text = peak_earning(0)},
                                     {"twobo_LATE_2_22_peak.c", .text = peak_earning(100)}),
                                 "--out", out, "--gradebook", book);
    CHECK_INT(run.status, 1);
    CHECK_TEXT(mark_in(out, "1"), "200 final");
    CHECK_TEXT(mark_in(out, "3"), "50 final");
    CHECK_TEXT(mark_in(out, "2"), "100 pending");
    CHECK_TEXT(grade_of(out, "2", "pending_points"), "90");
    CHECK_CONTAINS(in(out, "gradebook.csv"),
                   "1,one,200\n\"Two, Bo\",2,two,\n\"Three, Cy\",3,three,50");
    CHECK_CONTAINS(in(out, "problems.csv"), "pending,2,twobo,\"The download says late, but not by "
                                            "how much. The points of upload 5 wait");

    write_file(out, "adjustments.csv", "id,name,Days late,Remarks\n2.0,Bo Two,3,ill\n");
    CHECK_INT(CLASS("--out", out).status, 0);
    CHECK_TEXT(mark_in(out, "2"), "170 final");
    CHECK_CONTAINS(
        in(out, "changes.csv"),
        "\n2,twobo,100,170,pending,final,\"The feedback now says: \"\"03-theoretical-peak/peak.c "
        "came after 2026-10-01 23:59:59 UTC-04:00. Days late: 3.");
    CHECK_CONTAINS(in(out, "changes.csv"), "from 0 to 100, as another version counts now: peak.c");
    CHECK(!strstr(in(out, "changes.csv"), "\n1,"));
}

TEST(a_row_with_no_upload_keeps_its_meaning_when_more_late_work_comes) {
    const char *out = new_out();
    write_file(out, "adjustments.csv", "id,days_late\n1,1\n");
    CLASS(ZIP({"a_LATE_1_10_count.c", .text = count_earning(50)}), "--out", out, "--course",
          course_file(TERMS));
    CHECK_TEXT(mark_in(out, "1"), "45 final");
    CLASS(ZIP({"a_LATE_1_20_count-1.c", .text = count_earning(100)}), "--out", out);
    CHECK_TEXT(mark_in(out, "1"), "45 pending");
    write_file(out, "adjustments.csv",
               "id,days_late,upload,submitted\n1,1,,\n1,,2,\"Oct 5, 2026 9:00 AM\"\n1,4,9,\n");
    CLASS("--out", out);
    CHECK_TEXT(mark_in(out, "1"), "60 final");
    CHECK_CONTAINS(in(out, "problems.csv"), "a row for upload 9, which is not one of 1's");
}

TEST(folders_say_nothing_of_lateness_and_the_instructor_is_told_of_whom) {
    const char *out = new_out();
    const char *download = ZIP({"ann/count.c", .text = count_earning(100)},
                               {"bob/count.c", .text = count_earning(100)});
    CHECK_INT(CLASS(download, "--out", out, "--course", course_file(TERMS)).status, 1);
    CHECK_CONTAINS(in(out, "problems.csv"), "assumed,,,\"The download does not say who was late");
    CHECK_CONTAINS(in(out, "problems.csv"), "concerns: ann, bob.");
    write_file(out, "adjustments.csv", "id,days_late\nbob,2\n*,0\n");
    CHECK_INT(CLASS("--out", out).status, 0);
    CHECK_TEXT(mark_in(out, "ann"), "100 final");
    CHECK_TEXT(mark_in(out, "bob"), "80 final");
}

static const char *worksheet(const char *status, const char *modified) {
    return write_file(
        NULL, "sheet.csv",
        format("Identifier,Full name,Status,Grade,Maximum Grade,Last modified "
               "(submission),Feedback comments\nParticipant 5,Al One,%s,,200,\"%s\",Seen.\n",
               status, modified));
}

TEST(moodle_gives_lateness_in_its_worksheet_and_takes_feedback_there) {
    const char *out = new_out(), *path = "Al One_5_assignsubmission_file/count.c";
    const char *timely = worksheet("Submitted for grading", "Thursday, 1 October 2026, 9:00 PM");
    CHECK_INT(CLASS(ZIP({path, .text = count_earning(50)}), "--out", out, "--course",
                    course_file(TERMS), "--gradebook", timely)
                  .status,
              0);
    CHECK_CONTAINS(in(out, "gradebook.csv"), ",50,200,");
    CHECK_CONTAINS(in(out, "gradebook.csv"),
                   "Seen.<pre>Feedback from peaklab<br>Al One, 5: 50 of 200");

    const char *second = ZIP({path, .text = count_earning(100)});
    CLASS(second, "--out", out, "--gradebook", timely);
    CHECK_TEXT(mark_in(out, "5"), "50 pending");
    CHECK_CONTAINS(in(out, "problems.csv"), "describe different uploads");
    CLASS("--out", out, "--gradebook",
          worksheet("Submitted for grading - 2 days 2 hours late",
                    "Sunday, 4 October 2026, 2:00 AM"));
    CHECK_TEXT(mark_in(out, "5"), "70 final");
    CLASS("--out", out);
    CHECK_TEXT(mark_in(out, "5"), "70 final");
}

TEST(each_lab_has_its_own_deadline_and_every_output_names_the_zone) {
    const char *metadata = "submission_1:\n  :submitters:\n  - :sid: a\n  :created_at: 2026-11-02 "
                           "05:10:00 Z\nsubmission_2:\n  :submitters:\n  - :sid: b\n  :created_at: "
                           "2026-11-02 05:20:00 Z\n";
    const char *out = new_out();
    // New York has left summer time on 1 November, so the second deadline is 04:59:59 UTC.
    const char *course =
        course_file("labs = 1, 3\ndue = Oct 30, 2026 11:59 PM America/New_York\n"
                    "grace = 15 minutes\nlate_penalty = 10%\n[lab 3]\ndue = 2026-11-01");
    const struct run run = CLASS(ZIP({"submission_metadata.yml", .text = metadata},
                                     {"submission_1/count.c", .text = count_earning(100)},
                                     {"submission_1/peak.c", .text = peak_earning(100)},
                                     {"submission_2/count.c", .text = count_earning(100)},
                                     {"submission_2/peak.c", .text = peak_earning(100)}),
                                 "--out", out, "--course", course);
    CHECK_INT(run.status, 0);
    CHECK_TEXT(mark_in(out, "a"), "170 final");
    CHECK_TEXT(mark_in(out, "b"), "160 final");
    CHECK_CONTAINS(run.out, "UTC-04:00 (America/New_York)");
    const char *const outputs[] = {"grades.csv",   "feedback/a.txt", "results/a.json",
                                   "summary.html", "summary.json",   "answers/01-count-flops.html"};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        CHECK_CONTAINS(in(out, outputs[i]), "2026-11-01 23:59:59 UTC-05:00 (America/New_York)");
}

TEST(an_unclear_upload_holds_a_student_only_while_it_could_earn_more) {
    const char *out = new_out();
    CLASS(ZIP({"a_1_10_count_v1.c", .text = count_earning(50)},
              {"a_1_11_count_final.c", .text = count_earning(100)},
              {"b_2_12_count_v1.c", .text = count_earning(50)},
              {"b_2_13_count_final.c", .text = count_earning(100)},
              {"c_3_14_count.c", .text = count_earning(50)}),
          "--out", out, "--labs", "01");
    CLASS(ZIP({"a_1_20_count.c", .text = count_earning(100)},
              {"b_2_21_count.c", .text = count_earning(75)}, {"c_3_22_NOTES.pdf", .text = "%PDF"}),
          "--out", out);
    CHECK_TEXT(mark_in(out, "1"), "100 final");
    CHECK_TEXT(mark_in(out, "2"), " held");
    CHECK_TEXT(mark_in(out, "3"), "50 final");
    // The first download is not needed again, nor is it for a lab that is added.
    write_file(out, "adjustments.csv", "id,lab,file\n2,01,count_final.c\n");
    CHECK_INT(CLASS("--out", out, "--labs", "01,03").status, 0);
    CHECK_TEXT(mark_in(out, "2"), "100 final");
    CHECK_TEXT(grade_of(out, "2", "max_points"), "200");
}

TEST(written_answers_are_pending_until_their_points_are_entered) {
    const char *out = new_out(), *utf16 = format("%s/NOTES.md", new_folder());
    REQUIRE(g_file_set_contents(utf16, "\xff\xfeh\0i\0", 6, NULL));
    const char *course = course_file(TERMS "[lab 01]\nwritten = 20");
    const struct run run = CLASS(
        ZIP({"a_1_10_count.c", .text = count_earning(100)}, {"a_1_11_NOTES.md", .path = utf16},
            {"b_2_12_count.c", .text = count_earning(100)}, {"b_2_13_NOTES.pdf", .text = "%PDF"},
            {"c_3_14_count.c", .text = count_earning(100)},
            {"c_3_15_answers.md", .text = "# Notes on 01-count-flops\n### 1\nmy words\n"}),
        "--out", out, "--course", course);
    CHECK_INT(run.status, 1);
    CHECK_CONTAINS(in(out, "grades.csv"), "\n1,100,20,220,pending,");
    const char *page = in(out, "answers/01-count-flops.html");
    CHECK_CONTAINS(page, "document.pdf\">NOTES.pdf</a>");
    CHECK_CONTAINS(page, "document.txt\">NOTES.md</a>");
    CHECK_CONTAINS(page, "my words");
    CHECK(!strstr(page, "There are none"));
    CHECK_CONTAINS(in(out, "written.csv"),
                   "id,name,lab,upload,out_of,written\n1,a,01-count-flops,1,20,\n");

    const char *entered = "written;id;lab;upload\r\n12,5;1;1;1\r\n0;2;1;\r\n;3;1;3\r\n";
    write_file(out, "written.csv", entered);
    write_file(out, "adjustments.csv", "id,days_late\n*late,1\n");
    CLASS(ZIP({"a_LATE_1_20_NOTES-1.md", .text = "later words"},
              {"d_4_21_count.c", .text = count_earning(100)}),
          "--out", out);
    CHECK_TEXT(mark_in(out, "1"), "112.5 pending");
    CHECK_TEXT(mark_in(out, "2"), "100 final");
    CHECK_TEXT(mark_in(out, "3"), "100 pending");
    CHECK_TEXT(in(out, "written.csv"),
               format("%s;1;01-count-flops;4\n;4;01-count-flops;5\n", entered));
    write_file(out, "written.csv", "id,lab,upload,written\n1,1,1,12.5\n1,1,4,20\n");
    CLASS("--out", out);
    CHECK_TEXT(mark_in(out, "1"), "118 final");
    write_file(out, "written.csv", "id,lab,written\n1,01-count-flops,21\n");
    check_refused(CLASS("--out", out), "gives the answers to 01-count-flops 20 points");
    CHECK_INT(CLASS("--out", out, "--course", course_file(TERMS)).status, 0);
    CHECK_CONTAINS(in(out, "problems.csv"), "whose answers are no longer marked");
}

TEST(a_row_for_a_group_goes_to_its_members_and_not_to_the_participant_with_its_id) {
    const char *out = new_out();
    CLASS(ZIP({"Red_2_assignsubmission_file/count.c", .text = count_earning(100)},
              {"Blue_1_assignsubmission_file/count.c", .text = count_earning(50)}),
          "--out", out, "--course", course_file("labs = 01\nwritten = 20"));
    write_file(out, "written.csv",
               replaced(replaced(in(out, "written.csv"), "20,\n", "20,3\n"), "20,\n", "20,20\n"));
    const char *book = write_file(NULL, "a.csv",
                                  "Identifier,Full name,Status,Group,Grade,Maximum Grade\n"
                                  "Participant 1,Al,Sent,Red,,120\nParticipant "
                                  "2,Bo,Sent,Blue,,120\nParticipant 3,Cy,Sent,Red,,120\n");
    CHECK_INT(CLASS("--out", out, "--gradebook", book).status, 0);
    CHECK_TEXT(format("%s, %s, %s", mark_in(out, "1"), mark_in(out, "2"), mark_in(out, "3")),
               "120 final, 53 final, 120 final");
}

TEST(no_row_of_the_instructors_spreads_to_an_upload_that_it_was_not_about) {
    const char *out = new_out();
    write_file(out, "adjustments.csv", "id,lab,days_late,points\n*,,0,\n1,03,,90\n3,,3,\n");
    CLASS(ZIP({"a_1_10_count.c", .text = count_earning(100)},
              {"b_LATE_2_11_count.c", .text = count_earning(100)},
              {"c_LATE_3_12_count.c", .text = count_earning(100)},
              {"c_LATE_3_13_peak.c", .text = peak_earning(100)}),
          "--out", out, "--course", course_file(TERMS "[lab 03]\ndue = 2026-10-03"));
    CHECK_TEXT(mark_in(out, "1"), "190 final");
    CHECK_TEXT(mark_in(out, "2"), "0 pending");
    CHECK_TEXT(mark_in(out, "3"),
               "160 final"); // 3 days after the course's deadline, and 1 after lab 03's
    write_file(out, "adjustments.csv", "id,lab,days_late,points\n*late,,5,\n1,03,,90\n");
    CHECK_INT(CLASS(ZIP({"a_LATE_1_20_peak.c", .text = peak_earning(100)}), "--out", out).status,
              1);
    CHECK_TEXT(mark_in(out, "1"), "190 final");
    CHECK_CONTAINS(in(out, "problems.csv"),
                   "give upload = 1 to keep that, or upload = 4 for the penalty");
}

TEST(worksheets_that_disagree_with_each_other_or_with_due_are_never_passed_over) {
    const char *out = new_out(),
               *download =
                   ZIP({"Al One_5_assignsubmission_file/count.c", .text = count_earning(100)});
    const char *late =
        worksheet("Submitted - 2 days 2 hours late", "Sunday, 4 October 2026, 2:00 AM");
    CLASS(download, "--out", out, "--course", course_file(TERMS), "--gradebook",
          worksheet("Submitted", "1 October 2026, 9:00 PM"));
    CHECK_INT(CLASS(download, "--out", out, "--gradebook", late).status, 1);
    CHECK_TEXT(mark_in(out, "5"), "100 final");
    CHECK_CONTAINS(in(out, "problems.csv"), "differ on how late the same files are");

    out = new_out();
    CLASS(download, "--out", out, "--course", course_file(replaced(TERMS, "10-01", "10-05")),
          "--gradebook", late);
    CHECK_TEXT(mark_in(out, "5"), "0 pending");
    CHECK_INT(CLASS("--out", out, "--gradebook",
                    worksheet("Submitted", "Sunday, 4 October 2026, 2:00 AM"))
                  .status,
              0);
    CHECK_TEXT(mark_in(out, "5"), "100 final");

    out = new_out();
    CLASS(download, "--out", out, "--course", course_file(TERMS), "--gradebook",
          worksheet("Abgegeben - 2 Tage zu spät", "-"));
    CHECK_CONTAINS(in(out, "problems.csv"), "may begin one more day");
}

TEST(a_wrong_download_can_be_removed_and_a_pick_settles_an_earlier_upload) {
    const char *out = new_out();
    CLASS(ZIP({"a_1_10_work.rar", .text = "x"}, {"b_2_11_count.c", .text = count_earning(50)}),
          "--out", out, "--labs", "01");
    CLASS(ZIP({"a_1_20_count.c", .text = count_earning(75)}), "--out", out);
    CHECK_TEXT(mark_in(out, "1"), " held");
    write_file(out, "adjustments.csv", "id,file\n1,count.c\n");
    const char *wrong = ZIP({"b_2_5_count.c", .text = count_earning(100)},
                            {"z_9_6_count.c", .text = count_earning(100)});
    CLASS(wrong, "--out", out);
    CHECK_INT(CLASS(wrong, "--out", out, "--remove").status, 0);
    CHECK_TEXT(format("%s, %s", mark_in(out, "1"), mark_in(out, "2")), "75 final, 50 final");
    CHECK(!exists(out, "feedback/9.txt") && !strstr(in(out, "grades.csv"), "\n9,"));
}

TEST(a_damaged_copy_in_the_store_is_never_graded_and_its_download_mends_it) {
    const char *out = new_out(), *download = ZIP({"a/count.c", .text = count_earning(100)});
    CLASS(download, "--out", out, "--labs", "01");
    json_auto_t *result = result_of(out, "a");
    write_file(out, text_at(result, "labs/0/tasks/0/stored"), "");
    const struct run run = CLASS("--out", out, "--regrade", "a");
    check_refused(run, "is damaged. Name the download");
    CHECK_TEXT(mark_in(out, "a"), " ungraded");
    CHECK_INT(CLASS(download, "--out", out).status, 0);
    CHECK_TEXT(mark_in(out, "a"), "100 final");
}
