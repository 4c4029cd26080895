// Prints the report of `selfcheck --calibrate`: each starter's speed beside its reference's.
#ifndef GRADER_SELFCHECK_CALIBRATION_H
#define GRADER_SELFCHECK_CALIBRATION_H

#include <stdio.h>

#include "grader/grading/result/result.h"

// Prints the table and any warnings, and returns the number of warnings. `results` holds `count`
// pairs: a starter's result, and then its reference's.
int print_calibration(FILE *out, const struct task_result *results, size_t count);

#endif
