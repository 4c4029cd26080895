// Writes all that people read in a class's folder, from the records as they stand.
#ifndef GRADER_CLASS_PUBLISH_H
#define GRADER_CLASS_PUBLISH_H

#include "grader/class/summary.h"

// The summary, from summary_start, comes back finished.
bool publish(struct summary *summary, GError **error);

#endif
