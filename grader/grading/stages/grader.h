// Grades submissions. Each is compiled, then checked and counted on the simulator, several at a
// time; what is right then goes to the GPU, if there is one, to be checked again and timed.
#ifndef GRADER_GRADING_STAGES_GRADER_H
#define GRADER_GRADING_STAGES_GRADER_H

#include "grader/gpu/gpu.h"
#include "grader/grading/result/result.h"

enum backend { BACKEND_BEST, BACKEND_SIM, BACKEND_GPU };

struct grader {
    struct toolchain *toolchain;
    struct conditions conditions;
    struct gpu_facts gpu; // if conditions.on_gpu
    struct card default_card;
};

struct submission {
    const struct task *task; // with its spec loaded
    char *path;
};

struct grader *grader_open(enum backend backend, uint64_t seed, GError **error);
void grader_close(struct grader *grader);

// Fills in what is known of a result before any grading.
void result_start(struct task_result *result, const struct task *task, const char *path);

// A result for each submission, whatever happens to any of them.
struct task_result *grade_all(const struct grader *grader, const struct submission *submissions,
                              size_t count);

#endif
