// The attempts at a lab that a workspace remembers. docs/students.md has the format.
#ifndef GRADER_WORKSPACE_ATTEMPTS_H
#define GRADER_WORKSPACE_ATTEMPTS_H

#include <jansson.h>

#include "grader/grading/result/result.h"

// `results` has one for each of the lab's tasks.
bool attempt_keep(const char *top, const struct lab *lab, const struct task_result *results,
                  const struct conditions *conditions, GError **error);

// Whether the last attempt had the same code, and did at least as well.
bool attempt_repeats_last(const char *top, const struct lab *lab, const struct task_result *results,
                          const struct conditions *conditions);

// An array, oldest first. An attempt that cannot be read is named on stderr, and left out.
json_t *attempts_at(const char *top, const struct lab *lab);

enum lab_state { LAB_NOT_STARTED, LAB_STARTED, LAB_DONE };
const char *lab_state_name(enum lab_state state);

// How far a student has come with a lab. It is done if its best attempt lost no points.
struct standing {
    enum lab_state state;
    int attempts;
    struct points best; // all 0 if there is no attempt
    double best_ratio;  // of a right answer's speed to the reference's; 0 if none was timed
};

struct standing standing_after(const char *top, const struct lab *lab, json_t *attempts);
struct standing standing_in(const char *top, const struct lab *lab);

// The first that is not done, or NULL.
const struct lab *next_unfinished(const char *top, const GPtrArray *labs);

#endif
