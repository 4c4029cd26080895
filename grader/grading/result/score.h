// Turns a task's result into points. docs/grading.md gives the rules in words.
#ifndef GRADER_GRADING_RESULT_SCORE_H
#define GRADER_GRADING_RESULT_SCORE_H

#include "grader/grading/result/result.h"

// The version of the way that peaklab finds faults and gives points. Raise it with any change that
// can give the same file another mark: a class then keeps its marks until it is regraded.
enum { MARKING_RULE = 6 };

struct score score_of(const struct task_result *result);

// Returns the share of the speed points that a speed ratio earns, from 0 to 1.
double speed_share(const struct rubric *rubric, double ratio);
// Rounds a predicted ratio as it is shown and marked: to two decimals, or to two digits below 0.1.
double rounded_ratio(double ratio);
// Returns the share of the efficiency points that a predicted ratio earns, from 0 to 1.
double efficiency_share(const struct rubric *rubric, double ratio);
// Returns the predicted ratio from which the efficiency points are full.
double full_efficiency_ratio(const struct rubric *rubric);
bool target_is_met(const struct task_result *result, const struct count_target *target);

void points_add(struct points *total, struct points part);
bool points_were_lost(struct points points);

// Returns whether result->speed holds measured times.
bool result_was_timed(const struct task_result *result);
// Returns whether the result belongs on a leaderboard: correct, timed, and not a library's work.
bool result_is_ranked(const struct task_result *result);
// Returns whether a failure or a limit of the kit or the machine left some of the task ungraded.
bool result_is_incomplete(const struct task_result *result);

#endif
