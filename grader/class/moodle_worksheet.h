// Interprets the titles and cells of a Moodle grading worksheet, which is in the user's language.
#ifndef GRADER_CLASS_MOODLE_WORKSHEET_H
#define GRADER_CLASS_MOODLE_WORKSHEET_H

#include "grader/class/arrival.h"
#include "grader/class/sheet.h"

// The positions of a worksheet's columns. A position is -1 if the column is missing, or if its
// title is in a language that peaklab does not know.
struct moodle_columns {
    int status, group, modified, comments;
};

struct moodle_columns moodle_find_columns(const struct sheet *sheet, guint header);

// Returns the arrival described by a row's Status, such as "Submitted for grading - 6 days 2 hours
// late - Graded", and its "Last modified (submission)".
struct arrival moodle_arrival(const char *status, const char *modified);

// Returns the new "Feedback comments" cell: what the instructor wrote in `before`, then `feedback`.
char *moodle_comment(const char *before, const char *feedback);

#endif
