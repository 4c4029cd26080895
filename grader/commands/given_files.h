// What `grade` is given outside a workspace, as submissions.
#ifndef GRADER_COMMANDS_GIVEN_FILES_H
#define GRADER_COMMANDS_GIVEN_FILES_H

#include "grader/commands/submissions.h"

// The values of --file.
bool submissions_add_files(GArray *submissions, const GPtrArray *labs, const char *const *files,
                           GError **error);

// One for every task, found in a folder or a zip as `class` would. What was odd about them is
// added to `remarks`, a line each.
bool submissions_add_handin(GArray *submissions, GString *remarks, const GPtrArray *labs,
                            const char *path, GError **error);

#endif
