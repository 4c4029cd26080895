// Reads and writes stored grades: what grading found out about one stored file. Points are
// computed again on each read, so that changing weights or tolerances needs no regrading.
#ifndef GRADER_CLASS_STORED_GRADE_H
#define GRADER_CLASS_STORED_GRADE_H

#include "grader/class/class.h"

// Whether a file compiles to the same code as one of the kit's own.
enum likeness { LIKE_NEITHER, LIKE_STARTER, LIKE_REFERENCE };

struct stored_grade {
    struct task_result result;
    struct conditions conditions; // on_gpu is set only if the GPU affected the result
    enum likeness likeness;
    bool is_doubtful; // from an earlier release, which may have blamed a machine fault on the file
};

// Initializes `out` as an ungraded result for the file, with all points pending.
void stored_grade_start(struct stored_grade *out, const struct class *class,
                        const struct task *task, const char *stored);

// Returns the path of a file's stored grade under the kit's current rules, relative to the class's
// folder.
const char *stored_grade_name(const struct class *class, const struct task *task,
                              const char *stored);

// Reads the file's stored grade and computes its points. If the rules have changed, uses the points
// that were last published. Returns false, leaving `out` ungraded, if there is no valid grade.
bool stored_grade_read(struct stored_grade *out, const struct class *class, const struct task *task,
                       const char *stored);
bool stored_grade_write(const struct stored_grade *grade, const struct class *class,
                        const struct task *task, const char *stored, GError **error);

#endif
