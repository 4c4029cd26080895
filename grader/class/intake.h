// Adds a download to a class, keeping the uploads that the class already has, and finds each task's
// file in them.
#ifndef GRADER_CLASS_INTAKE_H
#define GRADER_CLASS_INTAKE_H

#include "grader/class/class.h"
#include "grader/class/download.h"

// Returns a comma-separated list of the labs that at least half of the senders have worked on.
const char *intake_find_labs(const struct download *download, GError **error);

// Stores each new upload, with what the download says about when it arrived. If `removes` is set,
// removes the download's uploads from the class instead; their files stay in store/.
bool intake(struct class *class, const struct download *download, bool removes, GError **error);

// Updates the arrival of each student's latest upload from the class's Moodle worksheet.
void intake_worksheet(const struct class *class);

// Finds the files in each upload that is new, or whose labs or instructor-picked files have
// changed. Other uploads keep their matches, so that new starters or matching rules in a later
// release change no mark.
bool deliveries_update(const struct class *class, GError **error);

#endif
