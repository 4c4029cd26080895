// What `peaklab count` shows.
#ifndef GRADER_COUNT_COUNT_REPORT_H
#define GRADER_COUNT_COUNT_REPORT_H

#include <stdio.h>

#include "grader/count/count.h"
#include "grader/output/json.h"

// Launches with the same counts are shown once. Unless `in_full`, only the first few different ones
// of each kernel are, and only their busiest lines.
void print_count(FILE *out, const struct count_result *result, bool in_full);
json_t *json_of_count(const struct count_result *result);

// For the two above.
void print_launch_summary(FILE *out, const struct launch_counts *launch, const struct card *card);
void print_launch_lines(FILE *out, const struct launch_counts *launch, bool in_full);
const char *instruction_class_name(enum instruction_class kind);

#endif
