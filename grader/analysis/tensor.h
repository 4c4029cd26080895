// The words for kernels whose work belongs on the tensor cores.
#ifndef GRADER_ANALYSIS_TENSOR_H
#define GRADER_ANALYSIS_TENSOR_H

#include "grader/analysis/launch.h"
#include "grader/findings/finding.h"

// Whether these launch_records did `needed_flops` on the tensor cores. To do none there is slow. To
// do only some, and get the right answer, is a short cut, which makes a rate meaningless.
void check_tensor_work(struct findings *findings, const GPtrArray *launches, double needed_flops,
                       const struct card *card);

char *describe_tensor_instructions(const struct counts *total, double reference_instructions);
char *describe_tensor_accesses(const struct counts *total, double accesses,
                               double reference_accesses);

#endif
