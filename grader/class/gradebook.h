// The instructor's Canvas export or Moodle worksheet: who is in it, and entering their marks. Only
// the cells for the mark and for Moodle's feedback are ever replaced.
#ifndef GRADER_CLASS_GRADEBOOK_H
#define GRADER_CLASS_GRADEBOOK_H

#include "grader/class/moodle_worksheet.h"
#include "grader/class/people.h"
#include "grader/grading/result/result.h"

struct gradebook {
    struct sheet *sheet;
    const char *layout; // of the same system's download: "canvas" or "moodle"
    guint header;       // the row of titles
    int column;         // that takes the marks
    double most;        // that the column is out of; 0 if it does not say
    bool is_capped;     // no mark may be above `most`
    bool has_decimal_commas;
    struct moodle_columns moodle;
    GPtrArray *people;
    GArray *student_rows; // the row of each of the people
    bool *is_claimed;     // for each of the people: whether gradebook_enter has been asked for them
    GPtrArray *remarks;   // sentences, on what the instructor may not expect
};

// `column` is a title, or a part of just one; with NULL, there must be no choice.
struct gradebook *gradebook_open(const char *path, const char *column, GError **error);
void gradebook_free(struct gradebook *gradebook);

// Returns what a Moodle worksheet says about the person's latest upload.
struct arrival gradebook_arrival(const struct gradebook *gradebook, const struct person *person);

// Enters the points, scaled to what the column is out of, and the feedback if there is a column for
// it. With no points it only looks for the person's row. Returns NULL, or why nothing was entered.
const char *gradebook_enter(struct gradebook *gradebook, const struct person *person,
                            const struct points *points, const char *feedback);
extern const char gradebook_excused[]; // the one such reason that is nobody's slip

// Adds the remarks on the whole sheet, after the last mark has been entered.
void gradebook_finish(struct gradebook *gradebook);

#endif
