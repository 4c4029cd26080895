// Finds in each stored upload the file for each task, the notes, and any other documents.
#ifndef GRADER_CLASS_DELIVERIES_H
#define GRADER_CLASS_DELIVERIES_H

#include "grader/class/class.h"

// Finds the files in each upload that is new, or whose labs or instructor-picked files have
// changed. Other uploads keep their matches, so that new starters or matching rules in a later
// release change no mark.
bool deliveries_update(const struct class *class, GError **error);

#endif
