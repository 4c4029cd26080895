// Builds a list of files from a folder, --file or --handin, grades them, and turns their results
// into an exit status.
#ifndef GRADER_COMMANDS_SUBMISSIONS_H
#define GRADER_COMMANDS_SUBMISSIONS_H

#include "grader/commands/command.h"
#include "grader/grading/course/course.h"
#include "grader/grading/stages/grader.h"

// Returns an empty array of struct submission, which frees their paths when it is freed.
GArray *submissions_new(void);
void submissions_add(GArray *submissions, const struct task *task, const char *path);
// Adds a submission for each of the lab's tasks, from the task's file in `folder`.
void submissions_add_folder(GArray *submissions, const struct lab *lab, const char *folder);
struct task_result *grade_submissions(const struct grader *grader, const GArray *submissions);
void score_for_course(struct task_result *results, const struct course *course,
                      const GArray *submissions);

enum exit_status status_of_results(const struct task_result *results, size_t count);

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
