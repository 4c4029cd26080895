// Writes and reads a task's result as JSON. docs/commands.md describes the fields. Students see all
// of them, and later releases must read them, so never rename a key or a word.
#ifndef GRADER_GRADING_RESULT_RESULT_JSON_H
#define GRADER_GRADING_RESULT_RESULT_JSON_H

#include "grader/grading/result/result.h"
#include "grader/output/json.h"

// Returns everything in the result that the reports and the scoring use, except its plot_data.
json_t *json_of_result(const struct task_result *result);
// Replaces `out` with what json_of_result wrote. A missing field reads as 0, and a finding with an
// unknown code is left out. JSON_STYLE rounds numbers, so do not use it for text that is read back.
bool result_from_json(struct task_result *out, const json_t *object, GError **error);

// Each of the next functions converts one part of a result.
json_t *json_of_verdict(enum verdict verdict);           // null if it is undecided
json_t *json_of_speed(const struct task_result *result); // null if it was not timed
json_t *json_of_points(struct points points);
json_t *json_of_score(const struct score *score); // the total's points, and `parts`
bool score_from_json(struct score *out, const json_t *object, GError **error);

#endif
