// What `selfcheck --calibrate` shows: how far apart a card puts each starter and its reference.
#ifndef GRADER_SELFCHECK_CALIBRATION_H
#define GRADER_SELFCHECK_CALIBRATION_H

#include <stdio.h>

#include "grader/grading/result/result.h"

// `results` are `count` pairs: a starter's, and then its reference's. Returns how many warnings
// there were.
int print_calibration(FILE *out, const struct task_result *results, size_t count);

#endif
