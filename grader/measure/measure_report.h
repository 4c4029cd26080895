// Writes the reports of `peaklab measure`.
#ifndef GRADER_MEASURE_MEASURE_REPORT_H
#define GRADER_MEASURE_MEASURE_REPORT_H

#include <stdio.h>

#include "grader/measure/measurement.h"
#include "grader/output/json.h"

// Prints the report. For repeated launches of one kernel and shape, shows the median by time.
void print_measurement(FILE *out, const struct measurement *measurement);
json_t *json_of_measurement(const struct measurement *measurement);

#endif
