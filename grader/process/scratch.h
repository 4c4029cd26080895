// Temporary folders. All lie under one root, which goes when the run ends, however it ends.
#ifndef GRADER_PROCESS_SCRATCH_H
#define GRADER_PROCESS_SCRATCH_H

#include <glib.h>
#include <stdbool.h>

// Once, before any job is started.
bool scratch_open(GError **error);
void scratch_close(void);

const char *scratch_root(void);
char *scratch_new_folder(GError **error);
// In a job, has all its later folders made in this one, so that it can remove them when it is done.
void scratch_narrow(const char *folder);

// Follows no links.
void remove_tree(const char *path);

#endif
