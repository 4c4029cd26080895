// From what was found to points. docs/grading.md gives the rules in words.
#ifndef GRADER_GRADING_SCORE_H
#define GRADER_GRADING_SCORE_H

#include "grader/grading/result.h"

struct score score_of(const struct task_result *result);

// The share of the speed points that a ratio earns, from 0 to 1.
double speed_share(const struct rubric *rubric, double ratio);
bool target_is_met(const struct task_result *result, const struct count_target *target);

void points_add(struct points *total, struct points part);
bool points_were_lost(struct points points);

// Whether its speed comes with figures.
bool result_was_timed(const struct task_result *result);
// Whether the kit or the machine left something ungraded that was asked for.
bool result_is_incomplete(const struct task_result *result);

#endif
