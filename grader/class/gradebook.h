// The instructor's Canvas export or Moodle worksheet. Only cells of one column are ever replaced.
#ifndef GRADER_CLASS_GRADEBOOK_H
#define GRADER_CLASS_GRADEBOOK_H

#include "grader/class/roster.h"
#include "grader/class/sheet.h"
#include "grader/grading/result.h"

struct gradebook {
    struct sheet *sheet;
    guint header; // the row of titles
    int column;   // that takes the marks
    double most;  // that the column is out of; 0 if it does not say
    bool has_decimal_commas;
    const struct student **owners; // of each row, or NULL
    GArray *pupil_rows;            // the rows that stand for a student
    GPtrArray *remarks;            // sentences, on what the instructor may not expect
};

// `column` is a title, or a part of just one; with NULL, there must be no choice.
struct gradebook *gradebook_open(const char *path, const char *column, const struct roster *roster,
                                 GError **error);
void gradebook_free(struct gradebook *gradebook);

// Scales the points to what the column is out of; with none, it only looks for the student's row.
// Returns NULL, or why no mark can be entered.
const char *gradebook_enter(struct gradebook *gradebook, const struct student *student,
                            const struct points *points);
extern const char gradebook_excused[]; // the one such reason that is nobody's slip

#endif
