// Writes the report of `peaklab count`, as text or JSON.
#ifndef GRADER_COUNT_COUNT_REPORT_H
#define GRADER_COUNT_COUNT_REPORT_H

#include <stdio.h>

#include "grader/count/count.h"
#include "grader/output/json.h"

// Prints the report. Launches with the same counts are shown once. Unless `in_full` is set, it
// shows only the first few different launches of each kernel, and only their busiest lines.
void print_count(FILE *out, const struct count_result *result, bool in_full);
json_t *json_of_count(const struct count_result *result);

// Helpers for print_count and json_of_count.
void print_launch_summary(FILE *out, const struct launch_counts *launch, const struct card *card);
const char *instruction_class_name(enum instruction_class kind);

#endif
