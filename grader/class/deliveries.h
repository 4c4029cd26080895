// Finds in each stored upload the file for each task, the notes, and any other documents.
#ifndef GRADER_CLASS_DELIVERIES_H
#define GRADER_CLASS_DELIVERIES_H

#include "grader/class/class.h"

// Does so for the uploads that are new, or whose labs or picks have changed. The others keep what
// they have, so that a later release's starters or rules of matching change no mark.
bool deliveries_update(const struct class *class, GError **error);

#endif
