// Reads adjustments.csv and written.csv, which hold the instructor's decisions about single
// students. The two files accept the same columns, and peaklab never changes a cell in either.
#ifndef GRADER_CLASS_ADJUSTMENTS_H
#define GRADER_CLASS_ADJUSTMENTS_H

#include "grader/grading/course/course.h"

#define ADJUSTMENTS_FILE "adjustments.csv"
#define WRITTEN_FILE "written.csv"
#define ADJUSTMENTS_HEADER                                                                         \
    "id,lab,extension_days,days_late,points,add,file,note,upload,submitted,handin\n"

// Special values for the `id` column. ALL_UNSTATED means every upload whose lateness is not stated.
// ALL_LATE means every upload that is late by an unknown amount. NOBODY excludes a hand-in.
#define ALL_UNSTATED "*"
#define ALL_LATE "*late"
#define NOBODY "nobody"

// One row of adjustments.csv or written.csv. An empty cell is NAN for a number, and "" for text.
struct adjustment {
    const char *sheet; // the name of the file that the row is in
    const char *id;
    const char *name;      // only checked against the id
    const struct lab *lab; // or NULL, for the whole assignment
    double extension_days, days_late;
    gint64 submitted_s; // seconds since 1970; 0 if not given
    double upload;      // the number of the upload that the lateness or points apply to
    double points;      // replaces the points that the grader gave
    double add;
    double written; // the points for the lab's written answers
    const char *file, *note;
    const char *handin; // the id of a sender whose work is this student's
};

// Reads the file named `sheet` in `folder`, if it exists, and appends its rows to `adjustments`,
// which owns them. Adds a sentence to `remarks` for each unknown column that is ignored.
bool adjustments_read(GPtrArray *adjustments, GPtrArray *remarks, const char *folder,
                      const char *sheet, const struct course *course, GError **error);

// Returns whether the row's id is ALL_UNSTATED or ALL_LATE.
bool adjustment_is_general(const struct adjustment *row);
bool adjustment_gives_lateness(const struct adjustment *row);
// Returns whether two rows for one student conflict: both set a value that may be set only once.
bool adjustments_clash(const struct adjustment *a, const struct adjustment *b);

#endif
