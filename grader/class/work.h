// Grades each of a class's files that has no settled grade yet, several at a time.
#ifndef GRADER_CLASS_WORK_H
#define GRADER_CLASS_WORK_H

#include "grader/class/graders.h"

// Every `count`th file, from number `index` on. The whole class is {0, 1}.
struct part {
    guint index, count;
};

struct tally {
    guint graded, kept, failed; // files; identical ones count once
};

struct tally work_through(const struct class *class, const GArray *graders, struct part part);

// Removes the grades of the students with these ids, so that they are graded again. The id "all"
// also moves the class to the kit's rules.
bool work_forget(struct class *class, const char *const *ids, GError **error);

#endif
