// What `peaklab measure` shows.
#ifndef GRADER_MEASURE_MEASURE_REPORT_H
#define GRADER_MEASURE_MEASURE_REPORT_H

#include <stdio.h>

#include "grader/measure/measurement.h"
#include "grader/output/json.h"

// Launches of one kernel in one shape are shown together, by the one with the median time.
void print_measurement(FILE *out, const struct measurement *measurement);
json_t *json_of_measurement(const struct measurement *measurement);

#endif
