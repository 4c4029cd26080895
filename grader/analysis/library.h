// Detects a library that does a whole task, such as Thrust or CUB's device-wide calls. Warp and
// block primitives do not count, because they are compiled into the student's own kernel.
#ifndef GRADER_ANALYSIS_LIBRARY_H
#define GRADER_ANALYSIS_LIBRARY_H

#include "grader/analysis/launch.h"
#include "grader/findings/finding.h"

// Adds a finding if kernels from the toolkit's headers read half of the inputs' bytes or more in
// one call. So a library may still clear the output, or add up the student's own partial sums.
void check_library_work(struct findings *findings, const GPtrArray *launches, uint64_t input_bytes,
                        const char *const *library_folders);

#endif
