// Writes the report of `peaklab grade`, as text or JSON. In an array of results, the tasks of one
// lab must be next to each other.
#ifndef GRADER_GRADING_REPORT_GRADE_REPORT_H
#define GRADER_GRADING_REPORT_GRADE_REPORT_H

#include <stdio.h>

#include "grader/grading/result/result_json.h"

// Replaces conditions.seed when a report must not reveal the seed.
#define SECRET_SEED UINT64_MAX

void print_grades(FILE *out, const struct task_result *results, size_t count,
                  const struct conditions *conditions);
void print_task(FILE *out, const struct task_result *result, const struct conditions *conditions);
void print_total(FILE *out, struct points total);
void print_conditions(FILE *out, const struct conditions *conditions);
json_t *json_of_grades(const struct task_result *results, size_t count,
                       const struct conditions *conditions);

// Returns how many results at the start of the array are of one lab, and sets `total` to their sum.
size_t lab_span(struct points *total, const struct task_result *results, size_t count);

#endif
