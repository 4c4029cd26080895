// What grading found out about one stored file, kept without its points: those are worked out anew
// each time, so that a change of weights or tolerances grades nothing again.
#ifndef GRADER_CLASS_RECORD_H
#define GRADER_CLASS_RECORD_H

#include "grader/class/class.h"

struct record {
    struct task_result result;
    struct conditions conditions; // on_gpu only if the GPU had a say in the result
};

// An ungraded record of the file, whose points are all pending.
void record_start(struct record *out, const struct class *class, const struct task *task,
                  const char *stored);

// False, leaving an ungraded record, if there is none that counts for this class as it is now.
bool record_read(struct record *out, const struct class *class, const struct task *task,
                 const char *stored);
bool record_write(const struct record *record, const char *path, GError **error);

#endif
