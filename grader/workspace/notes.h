// Parses a student's written work: Markdown with a "## Section" for predictions and one for
// questions, and in each a "### N" for each answer.
#ifndef GRADER_WORKSPACE_NOTES_H
#define GRADER_WORKSPACE_NOTES_H

#include <glib.h>

struct notes_answer {
    char *place; // "Questions 2"; "" for text under no number
    char *text;
};

// Returns an array of struct notes_answer: one for each numbered heading, and one for each piece of
// text outside those.
GArray *notes_answers(const char *text);

// Lists the numbered headings with nothing under them, as in "Predictions 2; Questions 1, 3".
// Returns "" if there are none.
char *notes_blanks(const char *text);

// Lists the numbered headings of the lab's blank `sheet` that `text` lacks, as in "Questions 1, 3".
char *notes_missing(const char *text, const char *sheet);

#endif
