// Findings for what goes wrong on a device.
#ifndef GRADER_ANALYSIS_HAZARD_H
#define GRADER_ANALYSIS_HAZARD_H

#include "grader/findings/finding.h"
#include "grader/sim/profile.h"

// The simulator says what it saw, and where. This adds why it matters and what to try.
void explain_hazard(struct findings *findings, const struct hazard *hazard);

// A status is all that a GPU gives. Nothing is added if a hazard has explained it already.
void explain_fault(struct findings *findings, enum device_status status, const char *problem);

#endif
