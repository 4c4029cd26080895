// Compares each student's mark with the one that was last published, and says why it has changed.
#ifndef GRADER_CLASS_CHANGES_H
#define GRADER_CLASS_CHANGES_H

#include "grader/class/class.h"

// A change in one student's mark. `status_before` is "" for a new student, and `status` is "" for
// one who has left. Points are NAN if there are none to show.
struct change {
    const char *id, *name;
    double points_before, points;
    const char *status_before, *status;
    const char *cause;
};

// Adds a change if `before` and `now` differ in points or status. Each is a student's entry in
// marks.json, or NULL. `obstacle` says why the mark is not final now, or is NULL.
void changes_add(GArray *changes, const struct class *class, const char *id, json_t *before,
                 json_t *now, const char *obstacle);

// Returns the change in words: "From 270 (final) to 300 (final)." and its cause.
const char *change_as_text(const struct change *change);

#endif
