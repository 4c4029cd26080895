// Finds the folder of an instructor's own labs, outside the kit. It has labs/ and solutions/ inside
// it, as the kit has. Its specs run unconfined, so nothing that a student hands in may name it.
#ifndef GRADER_TOOLCHAIN_OUTSIDE_LABS_H
#define GRADER_TOOLCHAIN_OUTSIDE_LABS_H

#include <glib.h>
#include <stdbool.h>

// Returns the folder that a course file has named, or else the usual folder, or NULL if there is
// neither. A students' kit has none, since it holds all its labs. The path comes from text_keep.
const char *outside_labs_folder(void);
// Returns the folder that $PEAKLAB_LABS names, or else the one that is remembered, or NULL. An
// empty variable names none.
const char *outside_labs_usual_folder(void);

// Uses this folder in place of the usual one for the rest of the run. `named_by` is for messages.
void outside_labs_choose(const char *folder, const char *named_by);
// Fails if a folder is named but has no labs/ in it.
bool outside_labs_check(GError **error);
// Remembers the folder for the user's later runs, as the link ~/.config/peaklab/labs.
bool outside_labs_remember(const char *folder, GError **error);

#endif
