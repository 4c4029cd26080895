// Adds a download to a class. What the class holds already stays.
#ifndef GRADER_CLASS_INTAKE_H
#define GRADER_CLASS_INTAKE_H

#include "grader/class/class.h"
#include "grader/class/download.h"

// Returns the labs that at least half of the download's senders have worked on, between commas.
char *intake_find_labs(const struct download *download, GError **error);

// Stores each upload that is new, and notes what the download says about when it arrived. With
// `removes`, it takes the download's uploads out of the class instead; their files stay in the
// store.
bool intake(struct class *class, const struct download *download, bool removes, GError **error);

// Notes what the class's Moodle worksheet says about each student's latest upload.
void intake_worksheet(const struct class *class);

#endif
