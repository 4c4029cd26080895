// Turns the simulator's hazards and a device's faults into findings.
#ifndef GRADER_ANALYSIS_HAZARD_H
#define GRADER_ANALYSIS_HAZARD_H

#include "grader/findings/finding.h"
#include "grader/sim/profile.h"

// Adds a finding with what the simulator saw and where, why it matters, and what to try.
void explain_hazard(struct findings *findings, const struct hazard *hazard);

// Adds a finding for a device's error status, which is all that a GPU reports. Adds nothing if a
// hazard has already explained the error.
void explain_fault(struct findings *findings, enum device_status status, const char *problem);

#endif
