// Generates a main program for a task, so that a student's file can be run as ordinary CUDA.
#ifndef GRADER_WORKSPACE_STANDALONE_H
#define GRADER_WORKSPACE_STANDALONE_H

#include "grader/grading/lab/lab.h"

// Parses sizes such as "31x33", which must be as many as the task's cases have. With NULL `sizes`,
// gives the task's smallest timed case.
bool standalone_shape(struct spec_case *out, const struct task *task, const char *sizes,
                      GError **error);

// Returns CUDA source that makes inputs like the grader's, and calls the task's function once.
char *standalone_source(const struct task *task, const struct spec_case *shape);

#endif
