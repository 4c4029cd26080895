// What grading found out about one stored file, kept without its points: those are worked out anew
// each time, so that a change of weights or tolerances grades nothing again.
#ifndef GRADER_CLASS_STORED_GRADE_H
#define GRADER_CLASS_STORED_GRADE_H

#include "grader/class/class.h"

// Whether a file compiles to the same code as one of the kit's own.
enum likeness { LIKE_NEITHER, LIKE_STARTER, LIKE_REFERENCE };

struct stored_grade {
    struct task_result result;
    struct conditions conditions; // on_gpu only if the GPU had a say in the result
    enum likeness likeness;
    bool is_doubtful; // an earlier release may have taken a fault of the machine for this verdict
};

// Makes an ungraded record of the file, whose points are all pending.
void stored_grade_start(struct stored_grade *out, const struct class *class,
                        const struct task *task, const char *stored);

// Returns the path of a stored file's record under the kit's rules, from the top of the folder.
char *stored_grade_name(const struct class *class, const struct task *task, const char *stored);

// Reads and scores the file's record. Where the rules have changed, it gives the points that were
// last given. Returns false, leaving an ungraded record, if there is none that counts.
bool stored_grade_read(struct stored_grade *out, const struct class *class, const struct task *task,
                       const char *stored);
bool stored_grade_write(const struct stored_grade *grade, const struct class *class,
                        const struct task *task, const char *stored, GError **error);

#endif
