// adjustments.csv: what the instructor decides about single students. peaklab only ever reads it.
#ifndef GRADER_CLASS_ADJUSTMENTS_H
#define GRADER_CLASS_ADJUSTMENTS_H

#include "grader/grading/lab.h"

#define ADJUSTMENTS_HEADER "id,lab,extension_days,days_late,points,add,file,note\n"

// One row. A number that is not given is NAN, and a text "".
struct adjustment {
    char *id;
    const struct lab *lab; // or NULL, for the whole assignment
    double extension_days, days_late;
    double points; // in place of the grader's
    double add;
    char *file, *note;
};

// An array of struct adjustment. A row's lab has to be one of `labs`.
GArray *adjustments_read(const char *path, const GPtrArray *labs, GError **error);

// Whether two ids are the same but for letter case, or the leading zeros that spreadsheets drop.
bool ids_match(const char *a, const char *b);

#endif
