// A student's written work: Markdown with a "## Section" for predictions and one for questions, and
// in each a "### N" for each answer.
#ifndef GRADER_WORKSPACE_NOTES_H
#define GRADER_WORKSPACE_NOTES_H

#include <glib.h>

struct notes_answer {
    char *place; // "Questions 2"; "" for text under no number
    char *text;
};

// An array of struct notes_answer: one for each number, and one for any other text but headings.
GArray *notes_answers(const char *text);

// The places with nothing written in them, as in "Predictions 2; Questions 1, 3". May be "".
char *notes_blanks(const char *text);

// The places of the blank `sheet` that have no heading in the text, in the same form.
char *notes_missing(const char *text, const char *sheet);

#endif
