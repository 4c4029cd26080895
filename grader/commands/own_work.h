// What the commands that work on a student's workspace share.
#ifndef GRADER_COMMANDS_OWN_WORK_H
#define GRADER_COMMANDS_OWN_WORK_H

#include "grader/grading/stages/grader.h"

#define WITH_NO_LAB                                                                                \
    "With no LAB, it takes the one whose folder you are in, or else the first that is not done."

// Those named; or else the lab whose folder this is; or else the workspace's first unfinished one.
GPtrArray *labs_named_or_next(const char *const *names, GError **error);

// A submission for each task of each lab, in order.
GArray *workspace_submissions(const char *top, const GPtrArray *labs);

// Stores the results of workspace_submissions as attempts. If one cannot be stored, it says so on
// stderr and returns false, so that the grade can still be shown.
bool keep_attempts(const char *top, const GPtrArray *labs, const struct task_result *results,
                   const struct conditions *conditions);
// The same, but leaves out a lab whose results only repeat its last attempt.
void keep_new_attempts(const char *top, const GPtrArray *labs, const struct task_result *results,
                       const struct conditions *conditions);

// The task that has this name or file. With a NULL name, the lab's only task.
const struct task *task_named(const struct lab *lab, const char *name, GError **error);

#endif
