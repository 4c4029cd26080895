// From a download to a roster. The files that count are copied into the class's folder.
#ifndef GRADER_CLASS_INTAKE_H
#define GRADER_CLASS_INTAKE_H

#include "grader/class/class.h"
#include "grader/class/download.h"

// The labs that at least half of the class has worked on, with commas between.
char *intake_find_labs(const struct download *download, GError **error);

// Fills in the class's roster, which has no students yet.
bool intake(struct class *class, const struct download *download, GError **error);

#endif
