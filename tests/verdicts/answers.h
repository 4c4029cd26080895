// Lists the kit's right answers, for the programs that test the grader's verdicts.
#ifndef TESTS_VERDICTS_ANSWERS_H
#define TESTS_VERDICTS_ANSWERS_H

#include "grader/grading/stages/grader.h"

// A file for a task. Its strings come from text_keep, so nothing frees them.
struct answer {
    const struct task *task;
    const char *file; // its path from the top of the kit
    const char *source;
};

// Each of these appends to an array of struct answer. The first adds the labs' references and
// alternatives. The second adds the labs' answers below tests/, each in its first variant.
bool add_solutions(GArray *answers, const GPtrArray *labs, GError **error);
bool add_test_answers(GArray *answers, const GPtrArray *labs, GError **error);

// Writes the source to a scratch folder under the name of the task's file, and loads the task's
// spec if that is still to do. The submission's path comes from text_keep.
bool submit_source(struct submission *out, const struct task *task, const char *source,
                   const struct grader *grader, GError **error);

// Returns a shallow copy of a task that has no points for speed, so that grading it runs only the
// checked cases.
struct task task_without_speed(const struct task *task);

// Returns whether the name contains one of the words, or there are none. `words` may be NULL.
bool is_chosen_by(const char *name, char *const *words);

// Returns the code of a result's first finding, or "".
const char *first_finding_of(const struct task_result *result);

#endif
