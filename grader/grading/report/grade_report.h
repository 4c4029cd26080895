// What `peaklab grade` shows. The results of one lab's tasks stand next to each other.
#ifndef GRADER_GRADING_REPORT_GRADE_REPORT_H
#define GRADER_GRADING_REPORT_GRADE_REPORT_H

#include <stdio.h>

#include "grader/grading/result/result.h"
#include "grader/output/json.h"

// In place of the seed of some conditions, where a report must not give it away.
#define SECRET_SEED UINT64_MAX

void print_grades(FILE *out, const struct task_result *results, size_t count,
                  const struct conditions *conditions);
void print_task(FILE *out, const struct task_result *result, const struct conditions *conditions);
void print_total(FILE *out, struct points total);
void print_conditions(FILE *out, const struct conditions *conditions);
json_t *json_of_verdict(enum verdict verdict); // null if it is undecided
json_t *json_of_points(struct points points);
json_t *json_of_grades(const struct task_result *results, size_t count,
                       const struct conditions *conditions);

// How many results, from the first on, are of the same lab; and their points together.
size_t lab_span(struct points *total, const struct task_result *results, size_t count);

#endif
