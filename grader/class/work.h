// Grades each of a class's files that has no settled grade yet, several at a time.
#ifndef GRADER_CLASS_WORK_H
#define GRADER_CLASS_WORK_H

#include "grader/class/graders.h"

// A part of a class's files: every `count`th file, starting at `index`. The whole class is {0, 1}.
struct part {
    guint index, count;
};

struct tally {
    guint graded, kept, failed; // numbers of files; identical files count once
};

// Grades the unsettled files in `part`, and stores their grades.
struct tally work_through(const struct class *class, const GArray *graders, struct part part);

// Removes the stored grades of the students with these ids, so that they are graded again. The id
// "all" removes everyone's, and also switches the class to the kit's current rules.
bool work_forget(struct class *class, const char *const *ids, GError **error);

#endif
