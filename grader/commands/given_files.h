// What `grade` is given outside a workspace, as submissions.
#ifndef GRADER_COMMANDS_GIVEN_FILES_H
#define GRADER_COMMANDS_GIVEN_FILES_H

#include "grader/commands/submissions.h"

// The values of --file.
bool submissions_add_files(GArray *submissions, const GPtrArray *labs, const char *const *files,
                           GError **error);

// Adds each task of the labs, from one student's zip or folder. Whatever is odd gets a line in
// `remarks`. For each submission, `doubts` gets why it is unclear which file is meant, or NULL.
bool submissions_add_handin(GArray *submissions, GString *remarks, GPtrArray *doubts,
                            const GPtrArray *labs, const char *path, GError **error);
// Makes the result of each unclear submission undecided, with the cause as its finding.
void results_hold_unclear(struct task_result *results, const GPtrArray *doubts);

#endif
