// Writes all the reports in a class's folder, from the grades that are stored so far.
#ifndef GRADER_CLASS_PUBLISH_H
#define GRADER_CLASS_PUBLISH_H

#include "grader/class/summary.h"

// Writes the reports and marks.json. Takes a new summary from summary_start, and fills it in.
bool publish(struct summary *summary, GError **error);

#endif
