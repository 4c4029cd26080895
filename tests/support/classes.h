// Helps tests to run `peaklab class` on labs 01 and 03, which are the quickest to grade.
#ifndef TESTS_SUPPORT_CLASSES_H
#define TESTS_SUPPORT_CLASSES_H

#include "tests/support/downloads.h"

#define CLASS(...) PEAKLAB("class", __VA_ARGS__, "--backend", "sim", "--unconfined")

// Returns lab 01's count.c with enough of its 8 functions wrong to earn 100, 75, 50 or 0 points.
const char *count_earning(int points);
// Returns lab 03's peak.c with enough of its 6 functions wrong to earn 100, 50 or 0 points.
const char *peak_earning(int points);

// Returns the path of a folder for --out that is not there yet.
const char *new_out(void);
// Returns the text of the file `name` in the folder `out`.
const char *in(const char *out, const char *name);
// Returns the path of a new course file, with these lines after "[course]".
const char *course_file(const char *lines);
// Returns a student's points and status in grades.csv: "90 final".
const char *mark_in(const char *out, const char *id);

// Returns the folder of a new copy of the kit, whose labs a test may change.
const char *copy_of_kit(void);

#endif
