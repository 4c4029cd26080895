// Drops the findings that only follow from another, so that one bug gets one finding.
#ifndef GRADER_FINDINGS_SYMPTOMS_H
#define GRADER_FINDINGS_SYMPTOMS_H

#include "grader/findings/finding.h"

// Adds the findings of one test case to those of the earlier cases. Each code is kept once, from
// the first case that has it. Of all the bad values and outputs only one is kept, and none from a
// case with a fault that would explain it.
void findings_merge_causes(struct findings *into, const struct findings *of_case);

#endif
