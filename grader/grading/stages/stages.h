// The stages of grading a submission. They run in worker processes.
#ifndef GRADER_GRADING_STAGES_STAGES_H
#define GRADER_GRADING_STAGES_STAGES_H

#include "grader/grading/check/check.h"
#include "grader/grading/stages/grader.h"

// What passes from stage to stage. The pointers are the parent's, and so are good in each worker.
struct task_job {
    const struct grader *grader;
    const struct task *task;
    const struct card *card; // the GPU, unless there is none that can run the task
    int sim_threads;
    char folder[PATH_MAX]; // the compiled submission, or ""
    char reference_folder[PATH_MAX];
    struct task_result result;
};

// Compiles the reference first, so that a broken toolchain is never put down to the student.
bool build_stage(struct task_job *job, GError **error);
bool sim_stage(struct task_job *job, GError **error);
// The checked cases alone, which need no reference.
bool sim_check_stage(struct task_job *job, GError **error);
bool gpu_stage(struct task_job *job, GError **error);
// For a timer, in place of sim_stage.
bool timer_stage(struct task_job *job, GError **error);
// For a task of formulas, in place of sim_stage and gpu_stage.
bool formula_stage(struct task_job *job, GError **error);

// These return the folder of the task's compiled starter, and of its compiled reference.
char *starter_folder(const struct task *task, int capability, const struct toolchain *toolchain,
                     GError **error);
char *reference_folder(const struct task *task, int capability, const struct toolchain *toolchain,
                       GError **error);
// The error for a reference that has a finding.
bool fail_for_reference(GError **error, const struct task *task, const struct findings *findings);

#endif
