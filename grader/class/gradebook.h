// Reads the students from the instructor's Canvas export or Moodle worksheet, and enters their
// marks. Only the cells for the mark and for Moodle's feedback are ever replaced.
#ifndef GRADER_CLASS_GRADEBOOK_H
#define GRADER_CLASS_GRADEBOOK_H

#include "grader/class/people.h"
#include "grader/class/senders.h"
#include "grader/class/sheet.h"
#include "grader/grading/result/result.h"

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

struct gradebook {
    struct sheet *sheet;
    enum layout layout; // the course system: LAYOUT_CANVAS or LAYOUT_MOODLE
    guint header;       // the row of titles
    int column;         // the column for the marks
    double most;        // the column's maximum mark; 0 if not given
    bool has_decimal_commas;
    struct moodle_columns moodle;
    GPtrArray *people;
    GArray *student_rows; // the row of each of the people
    bool *is_claimed;     // for each person: whether gradebook_enter was called for them
    GPtrArray *remarks;   // sentences about things that may surprise the instructor
};

// Opens a gradebook. `column` is the title of the column for marks, or text that only one title
// contains. It may be NULL if only one column can take marks.
struct gradebook *gradebook_open(const char *path, const char *column, GError **error);
void gradebook_free(struct gradebook *gradebook);

// Returns what a Moodle worksheet says about the person's latest upload.
struct arrival gradebook_arrival(const struct gradebook *gradebook, const struct person *person);

// Enters the points, scaled to the column's maximum, and the feedback if there is a column for it.
// If `points` is NULL, only looks for the person's row. Returns NULL, or why nothing was entered.
const char *gradebook_enter(struct gradebook *gradebook, const struct person *person,
                            const struct points *points, const char *feedback);
// What gradebook_enter returns for an excused student. Its other reasons all indicate a mistake.
extern const char gradebook_excused[];

// Adds remarks about the whole gradebook. Call it after the last mark has been entered.
void gradebook_finish(struct gradebook *gradebook);

#endif
