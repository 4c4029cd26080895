// The kits that an instructor hands out. `path` is a zip, or a folder that is not there yet.
#ifndef GRADER_PACKAGE_PACKAGES_H
#define GRADER_PACKAGE_PACKAGES_H

#include "grader/grading/lab/lab.h"

// An autograder, which builds itself from source where it is installed. `course_path` may be NULL.
bool package_gradescope(const char *path, const GPtrArray *labs, const char *course_path,
                        GError **error);

// This program and the labs, with all that holds an answer compiled and without its source.
// `capabilities` ends with 0; if it is empty, it stands for the usual cards.
bool package_student(const char *path, const GPtrArray *labs, const int *capabilities,
                     GError **error);

// The pages of the manual that give no answer away, and their pictures, which both take along.
// NULL ends them.
extern const char *const student_pages[];

#endif
