// adjustments.csv and written.csv: what the instructor decides about single students. Both have the
// same kinds of column, and peaklab never changes a cell of either.
#ifndef GRADER_CLASS_ADJUSTMENTS_H
#define GRADER_CLASS_ADJUSTMENTS_H

#include "grader/grading/course/course.h"

#define ADJUSTMENTS_FILE "adjustments.csv"
#define WRITTEN_FILE "written.csv"
#define ADJUSTMENTS_HEADER                                                                         \
    "id,lab,extension_days,days_late,points,add,file,note,upload,submitted,handin\n"

// These stand in the place of an id: for each upload of which no lateness is stated, for each that
// is late by an amount that is not stated, and for work that is to be set aside.
#define ALL_UNSTATED "*"
#define ALL_LATE "*late"
#define NOBODY "nobody"

// One row. A number that is not given is NAN, and a text "".
struct adjustment {
    const char *sheet; // the name of its file
    char *id;
    char *name;            // only checked against the id
    const struct lab *lab; // or NULL, for the whole assignment
    double extension_days, days_late;
    gint64 submitted_s; // since 1970, or 0
    double upload;      // the number of the one that the lateness or the points are for
    double points;      // in place of the grader's
    double add;
    double written; // the points for the lab's written answers
    char *file, *note;
    char *handin; // the id of a sender whose work is this student's
};

// Returns an empty array of struct adjustment.
GArray *adjustments_new(void);
// Appends the rows of this sheet of the folder, if it is there. Each column that it passes over
// gets a sentence in `remarks`.
bool adjustments_read(GArray *adjustments, GPtrArray *remarks, const char *folder,
                      const char *sheet, const struct course *course, GError **error);

bool adjustment_is_general(const struct adjustment *row); // its id is ALL_UNSTATED or ALL_LATE
bool adjustment_gives_lateness(const struct adjustment *row);
// Returns whether two rows for one student both give a figure of which there can be only one.
bool adjustments_clash(const struct adjustment *a, const struct adjustment *b);

#endif
