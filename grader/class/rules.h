// Keeps a class under one set of rules: one version of each lab, and one version of the marking
// code. If an upgrade or an edit changes either, the marks stay and nothing is graded until
// `--regrade all`.
#ifndef GRADER_CLASS_RULES_H
#define GRADER_CLASS_RULES_H

#include "grader/class/class.h"

// Fills in class->task_hashes: for each task, a hash of everything that its findings depend on.
void rules_hash_tasks(struct class *class);

// Returns a hash of everything in the kit that the lab's marks depend on.
char *rules_of_lab(const struct lab *lab);
// Returns one line of text with every course setting that affects the points of the lab's tasks.
const char *rules_of_course(const struct course *course, const struct lab *lab);

// Compares the kit's rules with those of the last published marks. If they differ, sets
// class->changed_labs, and restores each lab's tasks and points to what they were then.
bool rules_apply(struct class *class, GError **error);

#endif
