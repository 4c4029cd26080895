// Generates the stub that is compiled before a task's function, and calls it for the worker.
#ifndef GRADER_GRADING_LAB_ENTRY_H
#define GRADER_GRADING_LAB_ENTRY_H

#include "grader/grading/lab/formula.h"
#include "grader/grading/spec.h"
#include "grader/toolchain/compile.h"

struct entry_point entry_point_new(const struct spec_task *spec);
struct entry_point entry_point_of_timer(const struct spec_task *spec);
struct entry_point entry_point_of_formulas(const struct formula *formulas, size_t count);
void entry_point_clear(struct entry_point *entry);

#endif
