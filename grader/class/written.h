// Finds which of a student's uploads need points for written answers, and adds rows for them to
// written.csv, where the instructor enters the points.
#ifndef GRADER_CLASS_WRITTEN_H
#define GRADER_CLASS_WRITTEN_H

#include "grader/class/class.h"

// One version of a student's answers to a lab.
struct written_version {
    const struct upload *upload; // NULL if the student has none
    double points;               // or NAN, until the instructor has entered them
};

// Returns an array of struct written_version, with one for each different set of answers and for
// each upload that has been given points. A student with no answers has one too.
GArray *written_versions(const struct class *class, const struct student *student,
                         const struct lab *lab);

// Appends a row to written.csv for each version that has none. Existing bytes are never changed.
bool written_sheet_update(const struct class *class, GError **error);

#endif
