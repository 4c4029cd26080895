// Drops the findings that only follow from another, so that one bug gets one finding.
#ifndef GRADER_FINDINGS_SYMPTOMS_H
#define GRADER_FINDINGS_SYMPTOMS_H

#include "grader/findings/finding.h"

// Adds the findings of one test case to those of the earlier cases. Each code is kept once, from
// the first case that has it. Only one fault of a kernel is kept, and one bad value or output,
// unless a fault explains that.
void findings_merge_causes(struct findings *into, const struct findings *of_case);

#endif
