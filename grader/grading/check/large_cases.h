// Checks a submission at the sizes that are too large to simulate, with no GPU. It fails an answer
// only for what a sample of the blocks has shown, or for a suspicion that a whole run confirms.
#ifndef GRADER_GRADING_CHECK_LARGE_CASES_H
#define GRADER_GRADING_CHECK_LARGE_CASES_H

#include "grader/grading/check/partial_call.h"
#include "grader/grading/result/result.h"

// Checks the large cases until one is wrong, and adds its findings to the result. A fault beyond
// the task's largest sizes is only advice, which a task that is not about speed does not get.
bool check_large_cases(struct task_result *result, const struct spec_task *spec,
                       struct partial_setting setting, GError **error);

#endif
