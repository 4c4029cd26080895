// What `peaklab grade --format` writes for autograders and for CI.
#include "tests/support/classes.h"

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

TEST(an_unclear_hand_in_is_not_graded_and_each_format_says_why) {
    const char *handin = ZIP({"count_v1.c", .text = count_earning(50)},
                             {"count_final.c", .text = count_earning(100)});
    const char *cause = "could be any of count_final.c, count_v1.c";
    const struct run plain = PEAKLAB("grade", "01", "--handin", handin, "--json", json_path());
    CHECK_INT(plain.status, 1);
    CHECK(json_is_null(at(plain.json, "labs/0/correct")));
    CHECK_NEAR(number_at(plain.json, "labs/0/pending_points"), 100, 0);
    CHECK_TEXT(codes_of(at(plain.json, "labs/0")), "unclear-handin");

    json_t *gradescope =
        json_in(PEAKLAB("grade", "01", "--handin", handin, "--format", "gradescope").out);
    CHECK(!at(gradescope, "score") && !at(gradescope, "tests/0/score") &&
          !at(gradescope, "tests/0/status"));
    CHECK_CONTAINS(text_at(gradescope, "output"), cause);
    json_t *prairie =
        json_in(PEAKLAB("grade", "01", "--handin", handin, "--format", "prairielearn").out);
    CHECK(json_is_false(at(prairie, "gradable")) && !at(prairie, "score"));
    CHECK_CONTAINS(text_at(prairie, "format_errors/0"), cause);
    const char *autolab = PEAKLAB("grade", "01", "--handin", handin, "--format", "autolab").out;
    CHECK(strstr(autolab, cause) && strstr(autolab, "Not graded") && !strstr(autolab, "scores"));
    const char *xml = PEAKLAB("grade", "01", "--handin", handin, "--format", "junit").out;
    CHECK_CONTAINS(xml, "failures=\"0\" errors=\"1\"");
    CHECK_CONTAINS(xml, cause);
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
