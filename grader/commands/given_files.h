// Makes submissions from the files that `grade` is given with --file or --handin.
#ifndef GRADER_COMMANDS_GIVEN_FILES_H
#define GRADER_COMMANDS_GIVEN_FILES_H

#include "grader/commands/submissions.h"

// Adds a submission for each task that the values of --file supply.
bool submissions_add_files(GArray *submissions, const GPtrArray *labs, const char *const *files,
                           GError **error);

// Adds a submission for each task of the labs, from one student's zip or folder. Anything unusual
// gets a line in `remarks`. For each submission, `doubts` gets the reason why it is unclear which
// file is meant, or NULL.
bool submissions_add_handin(GArray *submissions, GString *remarks, GPtrArray *doubts,
                            const GPtrArray *labs, const char *path, GError **error);
// Marks the result of each submission that has a doubt as undecided, with the doubt as its finding.
void results_hold_unclear(struct task_result *results, const GPtrArray *doubts);

#endif
