// Finding the unanswered places of a student's notes.
#include "grader/workspace/notes.h"

#include "common/random.h"
#include "tests/support/run.h"

static void check_blanks(const char *text, const char *want) {
    g_autofree char *got = notes_blanks(text);
    CHECK_TEXT(got, want);
}

TEST(blank_places_are_named_by_section) {
    check_blanks("## Predictions\n### 1\n3 TB/s\n### 2\n\n## Questions\n### 1\n### 2\nx\n### 3",
                 "Predictions 2; Questions 1, 3");
    check_blanks("## Questions\n### 1. On the heading's line\n### 2\n#### A heading\n", "");
    check_blanks("All in prose.", "");
}

static void check_missing(const char *text, const char *want) {
    g_autofree char *got =
        notes_missing(text, "# Notes\n## Predictions\n### 1\n## Questions\n### 1\n### 2\n");
    CHECK_TEXT(got, want);
}

TEST(places_whose_headings_are_gone_are_named) {
    check_missing("## Predictions\n### 1\nx\n", "Questions 1, 2");
    check_missing("## Predictions\n### 1\nx\n## Questions\n### 2\nx\n### 12\n", "Questions 1");
    check_missing("", "Predictions 1; Questions 1, 2");
    check_missing("## questions:\r\n###2) x\r\n ### 1.\r\n##  PREDICTIONS\r\n### 1 x", "");
}

static void check_answers(const char *text, const char *want) {
    g_autoptr(GArray) answers = notes_answers(text);
    const char *got = "";
    for (guint i = 0; i < answers->len; i++) {
        const struct notes_answer *answer = &g_array_index(answers, struct notes_answer, i);
        got = format("%s[%s: %s]", got, answer->place, answer->text);
    }
    CHECK_TEXT(got, want);
}

TEST(a_students_own_titles_stay_in_their_answers) {
    check_answers("## Questions\n### 1\n## My working\nx\n### 2\n```\n## y\n```\n",
                  "[Questions 1: ## My working\nx][Questions 2: ```\n## y\n```]");
    check_answers("## Predictions\n### 1\n## Why\nx\n## QUESTIONS, answered\r### 1. y\r### 2\r",
                  "[Predictions 1: ## Why\nx][Questions 1: y][Questions 2: ]");
    check_answers("## Questions\n### 1\nx\n## Stretch\nfirst\n### 1\ny",
                  "[Questions 1: x][: first][Stretch 1: y]");
    check_answers("## Questions\n### 2\n## Runs\n### 1 block\n### 256 threads\n### 4. x",
                  "[Questions 2: ## Runs\n### 1 block\n### 256 threads][Questions 4: x]");
    check_answers("## Predictions\n### 1\n## Questions\n### 1\n## Predictions\n### 2\nx",
                  "[Predictions 1: ][Questions 1: ## Predictions][Questions 2: x]");
    check_blanks("## Questions\n### 1\n## My working\nx\n### 2\n", "Questions 2");
}

TEST(the_title_of_the_questions_may_be_changed_or_gone) {
    for (const char *const *title = (const char *[]){"# Questions", "## Answers", "", NULL}; *title;
         title++)
        check_answers(format("# Notes\n## Predictions\n### 1\nx\n%s\n### 1\ny", *title),
                      "[Predictions 1: x][Questions 1: y]");
}

TEST(line_ends_and_spaces_make_no_difference) {
    const char *const line_ends[] = {"\n", "\r\n", "\r", " \n", "\n\n\t\n"};
    for (uint64_t seed = 0; seed < 200; seed++) {
        const char *end = line_ends[random_bits(seed, 0) % G_N_ELEMENTS(line_ends)];
        g_autoptr(GString) text = g_string_new(format("## Q%s", end));
        g_autoptr(GString) want = g_string_new("");
        for (int number = 1; number <= 12; number++) {
            g_string_append_printf(text, "### %d%s", number, end);
            if (random_bits(seed, number) % 2)
                g_string_append_printf(text, "An answer.%s", end);
            else
                g_string_append_printf(want, "%s%d", want->len ? ", " : "Q ", number);
        }
        check_blanks(text->str, want->str);
    }
}
