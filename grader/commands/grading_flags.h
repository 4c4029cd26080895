// What the commands that grade share: their flags, their list of files, and their exit status.
#ifndef GRADER_COMMANDS_GRADING_FLAGS_H
#define GRADER_COMMANDS_GRADING_FLAGS_H

#include "grader/class/course.h"
#include "grader/commands/command.h"
#include "grader/grading/grader.h"

// clang-format off
#define SEED_FLAG {"seed", "N", "the seed of the random inputs (default: a new one)", 0}
#define GRADING_FLAGS \
    {"backend", "gpu|sim", "insist on the GPU, or leave it alone (default: use any there is)", 0}, \
    SEED_FLAG
// clang-format on

// Leaves `out` alone if --backend was not given.
bool backend_from_flags(enum backend *out, const struct arguments *arguments, GError **error);

// Opens the grader that the flags ask for, or else `usual`, and loads the labs' specs.
struct grader *grader_from_flags(const struct arguments *arguments, enum backend usual,
                                 const GPtrArray *labs, GError **error);

// The same for a course's labs, with its seed. If it has speed off, the GPU is usually left alone.
struct grader *grader_for_course(const struct arguments *arguments, const struct course *course,
                                 GError **error);

// An array of struct submission that frees their paths.
GArray *submissions_new(void);
void submissions_add(GArray *submissions, const struct task *task, const char *path);
// The file of each of the lab's tasks.
void submissions_add_folder(GArray *submissions, const struct lab *lab, const char *folder);
struct task_result *grade_submissions(const struct grader *grader, const GArray *submissions);
struct task_result *grade_for_course(const struct grader *grader, const struct course *course,
                                     const GArray *submissions);

enum exit_status status_of_results(const struct task_result *results, size_t count);

#endif
