// The columns and the words of a Moodle grading worksheet, which are in the user's own language.
#ifndef GRADER_CLASS_MOODLE_WORKSHEET_H
#define GRADER_CLASS_MOODLE_WORKSHEET_H

#include "grader/class/arrival.h"
#include "grader/class/sheet.h"

// A column is -1 if the worksheet lacks it, or is in a language that peaklab does not know.
struct moodle_columns {
    int status, group, modified, comments;
};

struct moodle_columns moodle_find_columns(const struct sheet *sheet, guint header);

// Reads a row's Status, such as "Submitted for grading - 6 days 2 hours late - Graded", and its
// "Last modified (submission)".
struct arrival moodle_arrival(const char *status, const char *modified);

// Returns a cell for "Feedback comments": the instructor's own part of `before`, then the feedback.
char *moodle_comment(const char *before, const char *feedback);

#endif
