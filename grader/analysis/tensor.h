// Checks that work which belongs on the tensor cores is done there.
#ifndef GRADER_ANALYSIS_TENSOR_H
#define GRADER_ANALYSIS_TENSOR_H

#include "grader/analysis/launch.h"
#include "grader/findings/finding.h"

// Adds a finding unless the launch_counts in `launches` show `needed_flops` on the tensor cores.
// Doing none there is only slow. Doing some but not all counts as wrong even if the output is
// right, because such a short cut makes the rate meaningless.
void check_tensor_work(struct findings *findings, const GPtrArray *launches, double needed_flops);

#endif
