// A list of files to grade, and the exit status that their results come to.
#ifndef GRADER_COMMANDS_SUBMISSIONS_H
#define GRADER_COMMANDS_SUBMISSIONS_H

#include "grader/commands/command.h"
#include "grader/grading/course/course.h"
#include "grader/grading/stages/grader.h"

// An array of struct submission that frees their paths.
GArray *submissions_new(void);
void submissions_add(GArray *submissions, const struct task *task, const char *path);
// The file of each of the lab's tasks.
void submissions_add_folder(GArray *submissions, const struct lab *lab, const char *folder);
struct task_result *grade_submissions(const struct grader *grader, const GArray *submissions);
void score_for_course(struct task_result *results, const struct course *course,
                      const GArray *submissions);

enum exit_status status_of_results(const struct task_result *results, size_t count);

#endif
