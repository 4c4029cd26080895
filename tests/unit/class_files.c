// The files that an instructor edits: gradebooks, the course file and adjustments.

#include "grader/class/adjustments.h"
#include "grader/class/gradebook.h"
#include "grader/grading/course/course.h"
#include "grader/selfcheck/selfcheck.h"
#include "grader/toolchain/kit.h"
#include "tests/support/run.h"

static const struct person *person_with(const struct gradebook *book, const char *id) {
    for (guint i = 0; i < book->people->len; i++) {
        const struct person *person = book->people->pdata[i];
        if (ids_match(person->id, id) || person_has_other_id(person, id))
            return person;
    }
    return NULL;
}

// Returns the gradebook with these points of 100 entered for one student; or the error, or the
// refusal.
static const char *filled_with(const char *text, const char *id, const char *column,
                               double points) {
    g_autoptr(GError) error = NULL;
    struct gradebook *book = gradebook_open(write_file(NULL, "book.csv", text), column, &error);
    if (!book)
        return format("%s", error->message);
    const char *refusal = gradebook_enter(book, person_with(book, id),
                                          &(struct points){points, 0, 100}, "a<b; =é\n\"c\"");
    g_autoptr(GString) bytes = refusal ? g_string_new(refusal) : sheet_bytes(book->sheet);
    gradebook_free(book);
    return format("%s", bytes->str);
}

static const char *filled(const char *text, const char *id, const char *column) {
    return filled_with(text, id, column, 62.5);
}

// `text` has @@ in the cell that is to be filled in.
static void check_filled(const char *text, const char *before, const char *after, const char *id,
                         const char *column) {
    CHECK_TEXT(filled(replaced(text, "@@", before), id, column), replaced(text, "@@", after));
}

static const char canvas[] =
    "\xef\xbb\xbfStudent,ID,SIS User ID,SIS Login ID,Section,Lab 5 (71),Quiz (72),Current Score\r\n"
    ",,,,,Manual Posting,,\r\n"
    "    Points Possible,,,,,20.00,5.00,(read only)\r\n"
    "\"One, \"\"Student\"\"\",11,0042,one,\"A\nB\",@@,EX,\"80.0\"\r\n"
    "\"Two, Student\",12,0043,two,A,EX,4,1e2\r\n";

TEST(a_canvas_export_changes_in_one_cell) {
    check_filled(canvas, "", "12.5", "11", "lab 5");
    check_filled(canvas, "\"3.00\"", "12.5", "ONE", "Lab 5 (71)");
    check_filled(canvas, "", "12.5", "42", "71");
    CHECK_CONTAINS(filled(canvas, "12", "Lab"), "excused");
    CHECK_CONTAINS(filled(canvas, "99", "Lab"), "No row");
    CHECK_CONTAINS(
        filled(canvas, "11", NULL),
        "more than one column for marks. Name one with --column:\n  Lab 5 (71)\n  Quiz (72)");
    CHECK_CONTAINS(filled(canvas, "11", "Exam"), "no column like Exam");
}

TEST(a_canvas_export_as_spreadsheets_save_it) {
    check_filled(
        "Student;ID;Section;Lab (7)\n    Points Possible;;;10,00\n\xc9l\xe8ve, Un;11;A;@@\n;;;\n",
        "", "6,25", "11", NULL);
    check_filled("Student,ID,Section,Lab\n Points Possible,,,\"10,00\"\nA,11,s,@@\n", "",
                 "\"6,25\"", "11", NULL);
    check_filled("Week 3\t\t\t\r\rStudent\tID\tSection\tLab\rA, B\t 11 \ts\t@@", "", "62.5", "11",
                 NULL);
    check_filled("Student,ID,Section,Lab\nA,11@@\n", "", ",,62.5", "11", NULL);
    CHECK_CONTAINS(filled("Student,ID,Lab\nA,11,\nB,11,\n", "11", NULL), "More than one row");
    CHECK_CONTAINS(filled("Student,ID,Lab\n\"A,11,\n", "11", NULL), "in row 2, a quotation mark");
    CHECK_CONTAINS(filled("name,mark\nA,\n", "11", NULL), "neither a Canvas export");
}

TEST(a_moodle_worksheet_in_any_language) {
    const char *english =
        "\xef\xbb\xbfIdentifier,\"Full name\",\"Email address\",Status,Grade,\"Maximum "
        "Grade\",\"Grade can be changed\"\n"
        "\"Participant 21\",\"Student One\",one@example.org,Submitted,@@,40.00,Yes\n"
        "\"Participant 22\",\"Student Two\",two@example.org,\"No submission\",,40.00,Yes\n";
    check_filled(english, "", "25", "21", NULL);
    check_filled(english, "", "25", "One@Example.org", NULL);
    check_filled(
        "ID,\"Vollständiger Name\",Matrikelnummer,Status,Bewertung,Bestwertung,\"Bewertung kann "
        "geändert werden\"\n"
        "Teilnehmer/in21,\"Student Eins\",555,Abgegeben,@@,\"10,00\",Ja\n",
        "\"10,00\"", "\"6,25\"", "21", NULL);
}

TEST(moodle_never_gets_a_mark_above_its_maximum_and_canvas_may) {
    CHECK_CONTAINS(
        filled_with("Identifier,Full name,Grade,Maximum Grade\nParticipant 21,One,,9.999\n", "21",
                    NULL, 110),
        "One,9.999,9.999");
    CHECK_CONTAINS(filled_with("Student,ID,Lab\nPoints Possible,,10\nA,21,\n", "21", NULL, 110),
                   "A,21,11\n");
}

TEST(moodles_feedback_is_escaped_and_replaces_only_our_own) {
    const char *sheet =
        "Identifier;Full name;Grade;Maximum Grade;Feedback comments\nParticipant 21;One;;100;";
    const char *want = "62,5;100;\"Good.<pre>Feedback from "
                       "peaklab<br>a&#60;b&#59;&#32;&#61;&#233;<br>&#34;c&#34;</pre>\"\n";
    CHECK_CONTAINS(filled(format("%sGood.\n", sheet), "21", NULL), want);
    CHECK_CONTAINS(filled(format("%sGood.Feedback from peaklab older\n", sheet), "21", NULL), want);
}

TEST(a_moodle_worksheet_with_no_maximum_is_refused) {
    const char *const ends[] = {"Scale\nParticipant 21,One,,\"Fail\nPass\"\n",
                                "Maximum Grade\nParticipant 21,One,,n/a\n",
                                "Maximum Grade\nParticipant 21,One,,1.00E+02\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        CHECK_CONTAINS(filled(format("Identifier,Full name,Grade,%s", ends[i]), "21", NULL),
                       "has no Maximum Grade beside it");
}

TEST(any_cells_come_back_as_they_were_written) {
    static const char *const pieces[] = {"a", "\"", ",", ";", "\n", "\r\n", "é", "=1", "\t"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 100; round++) {
        const char *separator = (const char *[]){",", ";", "\t"}[round % 3], *cells[9];
        g_autoptr(GString) text = g_string_new("");
        for (int i = 0; i < 9; i++) {
            g_autoptr(GString) cell = g_string_new("x");
            for (int count = g_rand_int_range(random, 0, 5); count > 0; count--)
                g_string_append(cell, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
            cells[i] = format("%sx", cell->str);
            g_string_replace(cell, "\"", "\"\"", 0);
            g_string_append_printf(text, "\"%sx\"%s", cell->str,
                                   i % 3 < 2   ? separator
                                   : round % 2 ? "\r\n"
                                               : "\n");
        }
        struct sheet *sheet = sheet_open(write_file(NULL, "a.csv", text->str), NULL);
        REQUIRE(sheet);
        for (int i = 0; i < 9; i++)
            CHECK_TEXT(sheet_text(sheet, i / 3, i % 3), cells[i]);
        g_autoptr(GString) back = sheet_bytes(sheet);
        CHECK_TEXT(back->str, text->str);
        sheet_free(sheet);
    }
}

static struct course *course_of(const char *text, GError **error) {
    REQUIRE(kit_open(NULL));
    return course_open(write_file(NULL, "course.ini", text), (const char *[]){NULL}, error);
}

// A right and efficient answer to the first task of the course's first lab.
static struct task_result *timed_at(const struct course *course, double ratio) {
    const struct task *task = ((const struct lab *)course->labs->pdata[0])->tasks;
    struct task_result *result = g_new0(struct task_result, 1);
    result->verdict = VERDICT_RIGHT;
    result->efficiency = (struct efficiency){"H100", 1};
    result->speed =
        (struct speed){SPEED_MEASURED, .ratio.median = ratio, .time_s = 1e-3 / ratio, .bytes = 2e9};
    course_score(result, course, task);
    return result;
}

static void check_points(const char *settings, double ratio, double earned, double most,
                         const char *code) {
    g_autoptr(course_t) course = course_of(format("[course]\r\nlabs = 05\r\n%s", settings), NULL);
    REQUIRE(course);
    g_autofree struct task_result *result = timed_at(course, ratio);
    CHECK_NEAR(result->score.total.earned, earned, 1e-9);
    CHECK_NEAR(result->score.total.most, most, 1e-9);
    CHECK_TEXT(result->findings.count ? finding_name(result->findings.items[0].code) : "", code);
}

// Lab 05 has 60 points for efficiency, and 40 for speed from 0.6 to 0.9.
TEST(a_course_file_weighs_speed) {
    check_points("", 0.75, 80, 100, "too-slow");
    check_points("tolerance = 0.25", 0.75, 100, 100, "");
    check_points("tolerance = 25 %", 0.75, 100, 100, "");
    check_points("speed = OFF ", 0.75, 100, 100, "");
    check_points("speed = bonus\nbonus = 20", 0.75, 110, 100, "too-slow");
    check_points("speed = off\n[lab bandwidth]\nspeed = required\nweight = 2\nfloor = 0.7", 0.75,
                 140, 200, "too-slow");
}

TEST(a_course_file_as_people_type_it) {
    g_autoptr(course_t) course =
        course_of("\xef\xbb\xbf; week 3\r[Course]\rLabs =\xc2\xa0"
                  "5, Transpose # two\r  Late_Penalty = \"2.5\" \r"
                  "column = \xc9t\xe9 #5\rseed = 7\r[Lab 06]\rSPEED = 'off'",
                  NULL);
    REQUIRE(course && course->labs->len == 2);
    CHECK_NEAR(course_terms(course, course->labs->pdata[0])->late_percent, 2.5, 0);
    CHECK_INT(course->seed, 7);
    CHECK_TEXT(course->column, "\xc9t\xe9 #5");
    CHECK_INT(course_terms(course, course->labs->pdata[1])->speed, SPEED_OFF);
}

TEST(a_slip_in_a_course_file_is_named) {
    const char *const slips[][2] = {
        {"[course]\nspeed = fast", "required, bonus or off"},
        {"[course]\nlate = 10", "`late` is not one of"},
        {"[course]\nlate_penalty = 110%", "plain number from 0 to 100"},
        {"[course]\ndue = 01/03/2026", "the day or the month could be first"},
        {"[course]\ngrace = 15", "`grace` is a duration"},
        {"[course]\nlibraries = yes", "allowed or forbidden"},
        {"[course]\nformat = 2", "a newer peaklab"},
        {"[course]\nlabs = 05\ntolerance = 0.5", "not above its floor"},
        {"[lab 99]", "there is no lab"},
        {"[lab 5]\n[lab 05]", "has a section already"},
        {"[grades]", "neither [course] nor"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        g_autoptr(GError) error = NULL;
        REQUIRE(!course_of(slips[i][0], &error));
        CHECK_CONTAINS(error->message, slips[i][1]);
    }
}

TEST(a_slip_in_the_adjustments_is_named) {
    g_autoptr(course_t) course = course_of("[course]\nlabs = 04, 05", NULL);
    const char *const slips[][2] = {
        {"id,points\na,\"1,234\"", "row 2, `points` must be a plain number"},
        {"id,points\na,2,5", "more cells than titles"},
        {"id,point\na,2", "the column \"point\""},
        {"id,Days Late\na,1\na,2", "row 3, an earlier row"},
        {"id,lab,points\na,06,1", "not one of the labs"},
        {"id,Late days\na,1", "the column \"Late days\""},
        {"id,submitted\na,2026-03-01", "needs a `due`"},
        {"id,upload,add\na,1,1", "goes with `days_late`"},
        {"id,points\n*,1", "the id * takes only"},
        {"id,written\na,0", "needs its `lab`"},
        {"id,points\n,1", "the id is missing"},
        {"name,points\na,1", "a column `id`"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) remarks = g_ptr_array_new();
        const char *folder = new_folder();
        write_file(folder, "a.csv", slips[i][0]);
        REQUIRE(!adjustments_read(rows, remarks, folder, "a.csv", course, &error));
        CHECK_CONTAINS(error->message, slips[i][1]);
    }
}

static const char *calibration_at(double starter_ratio, double reference_ratio, int warnings) {
    g_autoptr(course_t) course = course_of("[course]\nlabs = 05", NULL);
    g_autofree struct task_result *starter = timed_at(course, starter_ratio);
    g_autofree struct task_result *reference = timed_at(course, reference_ratio);
    g_autofree char *text = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&text, &size_bytes);
    CHECK_INT(print_calibration(out, (struct task_result[]){*starter, *reference}, 1), warnings);
    fclose(out);
    return format("%s", text);
}

TEST(calibration_warns_where_a_starter_would_earn_speed_points) {
    CHECK_CONTAINS(calibration_at(0.5, 1, 0), "1,000      2,000   0.500   0.60   0.90");
    CHECK_CONTAINS(calibration_at(0.5, 1, 0), " GB/s           1,000");
    CHECK_CONTAINS(calibration_at(0.7, 1, 1), "0.75`");
    CHECK_CONTAINS(calibration_at(0.95, 1, 1), "starter would pass");
    CHECK_CONTAINS(calibration_at(0.5, 0.8, 1), "the reference does not earn");
}
