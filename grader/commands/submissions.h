// Builds and grades a list of files, and turns their results into an exit status.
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

#endif
