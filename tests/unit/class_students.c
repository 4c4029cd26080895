// Whose work an upload is: groups, anonymous downloads, repositories, and ids that disagree.
#include "grader/class/class.h"
#include "grader/toolchain/kit.h"
#include "tests/support/downloads.h"

#define WORK(name)                                                                                 \
    { name, .text = "extern \"C\" void triad(float *a) { work(); }" }

static const char canvas[] =
    "Student,ID,SIS User ID,SIS Login ID,Lab (7)\n"
    "\"Abara, Ada\",1001,007001,abara,\n\"Brindle, Bo\",1002.0,007002,brindle,\n"
    "\"Ives, Id\xe1\",1003,007003,ives,\n\"Orr, Oz\",1004,007004,orr,\n";
static const char groups[] =
    "name,canvas_user_id,user_id,login_id,sections,group_name\n"
    "\"Abara, Ada\",1001,007001,abara,A,Team_1\n"
    "\"Brindle, Bo\",1002,007002,brindle,A,Team_1\n"
    "\"Ives, Idá\",1003,007003,ives,A,Team 2\n\"Orr, Oz\",1004,007004,orr,A,\n";
static const char moodle[] = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade\n"
                             "Participant 11,Aa One,a@example.org,Submitted,Red,,100\n"
                             "Participant 12,Bb Two,b@example.org,Submitted,Blue,,100\n"
                             "Participant 13,Cc Three,c@example.org,Submitted,Red,,100\n"
                             "Participant 14,Dd Four,d@example.org,Submitted,Default group,,100\n";

struct lists {
    const char *gradebook, *roster, *adjustments, *folder;
};

// Returns a line for each student: the id, the gradebook's id, each sender, and "?" if in doubt.
static const char *students_of(const char *download, struct lists lists) {
    REQUIRE(kit_open(NULL));
    const struct class_request request = {
        lists.folder ? lists.folder : new_folder(), download,
        .roster_path = lists.roster ? write_file(NULL, "roster.csv", lists.roster) : NULL,
        .gradebook_path = lists.gradebook ? write_file(NULL, "book.csv", lists.gradebook) : NULL,
        .labs = (const char *[]){"05", NULL}};
    if (lists.adjustments)
        write_file(request.folder, "adjustments.csv", lists.adjustments);
    g_autoptr(GError) error = NULL;
    struct class *class = class_open(&request, &error);
    if (!class)
        return format("%s", error->message);
    const char *lines = "";
    for (guint i = 0; i < class->students->len; i++) {
        const struct student *student = class->students->pdata[i];
        lines = format("%s%s=%s", lines, student->id, student->person ? student->person->id : "");
        for (guint s = 0; s < student->senders->len; s++) {
            const struct sender *sender = student->senders->pdata[s];
            lines = format("%s %s", lines, *sender->name ? sender->name : sender->id);
        }
        lines = format("%s%s\n", lines, student->doubts->len ? " ?" : "");
    }
    for (guint i = 0; i < class->unmatched->len; i++)
        lines = format("%s%s\n", lines, (const char *)class->unmatched->pdata[i]);
    class_close(class);
    return lines;
}

TEST(a_moodle_group_goes_by_its_name_though_its_id_is_a_participants) {
    const char *download = ZIP(WORK("Blue_13_assignsubmission_file/triad.cu"),
                               WORK("Red_12_assignsubmission_file/triad.cu"),
                               WORK("Default group_assignsubmission_file/triad.cu"));
    CHECK_TEXT(students_of(download, (struct lists){.gradebook = moodle}),
               "11=11 Red\n12=12 Blue\n13=13 Red\n14=14 Default group\n");
    CHECK_CONTAINS(
        students_of(download, (struct lists){.gradebook = replaced(moodle, "Group", "Ryhmä")}),
        "12=12 Red ?\n13=13 Blue ?\n");
}

TEST(a_student_who_changes_group_afterwards_is_held_until_a_roster_says_which_counts) {
    const char *folder = new_folder(), *moved = replaced(moodle, "Submitted,Red", "Submitted,Blue");
    students_of(ZIP(WORK("Blue_13_assignsubmission_file/triad.cu"),
                    WORK("Red_12_assignsubmission_file/triad.cu")),
                (struct lists){moodle, .folder = folder});
    CHECK_TEXT(students_of(NULL, (struct lists){moved, .folder = folder}),
               "11=11 Blue ?\n12=12 Blue\n13=13 Red\n");
    CHECK_TEXT(students_of(NULL, (struct lists){moved, "id,group\n11,Red\n12,Blue\n13,Red\n",
                                                .folder = folder}),
               "11=11 Red\n12=12 Blue\n13=13 Red\n");
}

TEST(moodle_before_4_1_and_with_blind_marking) {
    CHECK_TEXT(students_of(ZIP(WORK("Red-Aa One_11_assignsubmission_file_/triad.cu"),
                               WORK("Participant_12_assignsubmission_file/triad.cu"),
                               WORK("Aa One_13_assignsubmission_file/triad.cu")),
                           (struct lists){.gradebook = moodle}),
               "11=11 Red-Aa One\n12=12 Participant\n13=13 Aa One ?\n");
}

TEST(a_canvas_group_needs_its_list_of_members) {
    const char *download = ZIP(WORK("team_1_1002_500_triad.cu"), WORK("team2_1003_501_triad.cu"),
                               WORK("ozorr_1004_502_triad.cu"));
    const char *folder = new_folder();
    CHECK_TEXT(students_of(download, (struct lists){canvas, .folder = folder}),
               "1002=1002 team_1 ?\n1003=1003 team2 ?\n1004=1004 ozorr\n");
    const char *right = "1001=1001 team_1\n1002=1002 team_1\n1003=1003 team2\n1004=1004 ozorr\n";
    CHECK_TEXT(students_of(NULL, (struct lists){.roster = groups, .folder = folder}), right);
    CHECK_TEXT(students_of(NULL, (struct lists){.folder = folder}), right);
    CHECK_TEXT(
        students_of(ZIP(WORK("team2_1001_500_triad.cu")), (struct lists){canvas, .roster = groups}),
        "1001=1001 team2 ?\n1002=1002 team2 ?\n");
    CHECK_TEXT(students_of(ZIP(WORK("a_1001_500_triad.cu")),
                           (struct lists){canvas, .roster = "id;group\nABARA;A\norr;A\n"}),
               "ABARA=1001 a\norr=1004 a\n");
}

TEST(files_under_their_students_own_names_are_not_shared_with_a_group) {
    CHECK_TEXT(students_of(ZIP(WORK("abaraada_1001_500_triad.cu")),
                           (struct lists){canvas, .roster = groups}),
               "1001=1001 abaraada\n");
}

TEST(an_anonymous_id_is_nobodys_until_the_same_upload_comes_with_a_name) {
    const char *folder = new_folder();
    CHECK_TEXT(
        students_of(ZIP(WORK("anon_01001_500_triad.cu"), WORK("LATE_anon_k9LmN_501_triad.cu")),
                    (struct lists){canvas, .folder = folder}),
        "01001= 01001\nk9LmN= k9LmN\n");
    CHECK_TEXT(
        students_of(ZIP(WORK("orroz_1004_500_triad.cu"), WORK("ivesidá_LATE_1003_501_triad.cu")),
                    (struct lists){.folder = folder}),
        "1003=1003 k9LmN ivesidá\n1004=1004 01001 orroz\n");
}

TEST(a_repository_belongs_to_the_roster_entry_with_its_whole_login) {
    const char *roster = "\"identifier\",\"github_username\",\"github_id\",\"name\"\n"
                         "abara,ann,1,\nbrindle,xX-kernel-Xx,2,\n007003,ives,3,\n";
    CHECK_TEXT(
        students_of(ZIP(WORK("week-3-mary-ann/triad.cu"), WORK("week-3-xx-kernel-xx/triad.cu"),
                        WORK("week-3-ives/triad.cu"), WORK("week-3-orr/triad.cu")),
                    (struct lists){canvas, .roster = roster}),
        "007003=1003 week-3-ives\nbrindle=1002 week-3-xx-kernel-xx\n"
        "week-3-mary-ann= week-3-mary-ann\nweek-3-orr= week-3-orr\n");
    CHECK_TEXT(
        students_of(ZIP(WORK("hw-team-002/triad.cu"), WORK("hw-other/triad.cu")),
                    (struct lists){canvas, .roster = "identifier,github_username,group_name\n"
                                                     "abara,ann,Team 002\norr,oz,Team 002\n"}),
        "abara=1001 hw-team-002\nhw-other= hw-other\norr=1004 hw-team-002\n");
    CHECK_CONTAINS(students_of(ZIP(WORK("a/triad.cu")), (struct lists){.gradebook = roster}),
                   "Give it with --roster");
    CHECK_CONTAINS(students_of(ZIP(WORK("a/triad.cu")), (struct lists){.roster = canvas}),
                   "needs the column `id`, and `group`");
}

TEST(where_name_and_id_disagree_the_instructor_says_whose_work_it_is) {
    const char *download = ZIP(WORK("orroz_1001_500_triad.cu"), WORK("brindlebo_1002_501_triad.cu"),
                               WORK("student_9_502_triad.cu"));
    CHECK_TEXT(students_of(download, (struct lists){.gradebook = canvas}),
               "9= student\n1001=1001 orroz ?\n1002=1002 brindlebo\n");
    CHECK_TEXT(
        students_of(download, (struct lists){canvas, .adjustments = "id,handin\n1004.0,1001\n"
                                                                    "nobody,9\n1003,77\n"}),
        "1002=1002 brindlebo\n1004=1004 orroz\n"
        "adjustments.csv has the `handin` 77, which is in no download.\n");
    CHECK_TEXT(students_of(ZIP(WORK("abaraada_1_500_triad.cu"), WORK("orroz_1_501_triad.cu")),
                           (struct lists){0}),
               "1= abaraada orroz ?\n");
}

TEST(a_name_beside_an_id_is_checked_in_every_list) {
    const char *download = ZIP(WORK("abaraada_1001_500_triad.cu"), WORK("orroz_1004_501_triad.cu"));
    CHECK_TEXT(students_of(download, (struct lists){.adjustments = "id,name,add\n1001,Oz Orr,5\n"}),
               "1001= abaraada ?\n1004= orroz ?\n");
    CHECK_TEXT(students_of(download, (struct lists){.adjustments = "id,name,add\n1001,Addie,5\n"}),
               "1001= abaraada\n1004= orroz\n");
    CHECK_TEXT(
        students_of(ZIP(WORK("orroz_1001_500_triad.cu")), (struct lists){canvas, .roster = groups}),
        "1001=1001 orroz ?\n1002=1002 orroz ?\n");
    CHECK_TEXT(
        students_of(ZIP(WORK("a_1001_500_triad.cu")),
                    (struct lists){canvas, .roster = "id,name,group\n1001,Ada,A\n1002,Oz Orr,A\n"}),
        "1001=1001 a\n1002=1002 a ?\n");
}

TEST(an_id_that_fits_two_rows_holds_the_student) {
    const char *book = "Student,ID,SIS User ID,Lab (7)\nA,42,x,\nB,7,0042,\n";
    CHECK_TEXT(students_of(ZIP(WORK("42/triad.cu"), WORK("x/triad.cu")),
                           (struct lists){.gradebook = book}),
               "42= 42 ?\nx=42 x\n");
}

TEST(work_that_came_by_email_joins_the_same_student) {
    const char *folder = new_folder();
    students_of(ZIP(WORK("abaraada_1001_500_triad.cu")), (struct lists){canvas, .folder = folder});
    CHECK_TEXT(students_of(ZIP(WORK("abara/triad.cu"), WORK("1004/triad.cu")),
                           (struct lists){.folder = folder}),
               "1001=1001 abaraada abara\n1004=1004 1004\n");
    CHECK_CONTAINS(students_of(ZIP(WORK("Aa One_1001_assignsubmission_file/triad.cu")),
                               (struct lists){.folder = folder}),
                   "ids are unrelated");
}

TEST(a_student_with_no_upload_can_be_given_a_mark) {
    const char *rows = "id,points,extension_days\norr,50,\n1003,,2\n1099,1,\n";
    CHECK_TEXT(students_of(ZIP(WORK("abaraada_1001_500_triad.cu")),
                           (struct lists){canvas, .adjustments = rows}),
               "1001=1001 abaraada\n1004=1004\n"
               "adjustments.csv has a row for 1099, but no single student has that id.\n");
}

TEST(ids_as_spreadsheets_save_them) {
    CHECK(ids_match("1001.0", "1001") && ids_match("001001", "1001,00") && ids_match("Ab", "aB"));
    CHECK(ids_match("0", "0.0") && !ids_match("1001.5", "1001") && !ids_match("10010", "1001"));
    CHECK(!ids_match("", "") && !ids_match("1.000", "1") && !ids_match("0x", "x"));
}

TEST(names_as_downloads_spell_them) {
    const char *const agreeing[][2] = {{"abaraada", "Ada M. Abara"},
                                       {"oneildíazzoë", "O'Neil-Díaz, Zoë"},
                                       {"ivesid", "Ives, Idá"},
                                       {"ivesida", "Ives, Idá"},
                                       {"weißjörg", "WEISS, Jörg"},
                                       {"李伟", "李, 伟"},
                                       {"иванованна", "Иванов, Анна"},
                                       {"李伟", "?, ?"},
                                       {"", "Anyone"}};
    for (size_t i = 0; i < G_N_ELEMENTS(agreeing); i++)
        CHECK_TEXT(name_agrees(agreeing[i][0], agreeing[i][1]) ? "" : agreeing[i][0], "");
    const char *const others[][2] = {{"abarabo", "Abara, Ada"},
                                     {"liuwei", "Li, Wei"},
                                     {"team1", "Abara, Ada"},
                                     {"王伟", "李, 伟"},
                                     {"Student 2", "Student 3"}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        CHECK_TEXT(name_agrees(others[i][0], others[i][1]) ? others[i][0] : "", "");
}
