// Keeps a class under one set of rules: its labs as they were, and one version of the marking. When
// an upgrade or an edit changes either, the marks stay and nothing is graded until `--regrade all`.
#ifndef GRADER_CLASS_RULES_H
#define GRADER_CLASS_RULES_H

#include "grader/class/class.h"

// Fills in the class's task_hashes: for each task, a hash of all that a finding depends on.
void rules_hash_tasks(struct class *class);

// Returns a hash of all in the kit that the lab's marks depend on.
char *rules_of_lab(const struct lab *lab);
// Returns, as a line of text, all in the course file that the points of the lab's tasks depend on.
char *rules_of_course(const struct course *course, const struct lab *lab);

// Compares the kit with the rules of the last marks. If they differ, it sets the class's
// changed_labs, and gives each lab the tasks and points that it had then.
bool rules_apply(struct class *class, GError **error);

#endif
