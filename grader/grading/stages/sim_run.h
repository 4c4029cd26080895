// Runs a compiled submission on a simulator, and restarts both after a fault.
#ifndef GRADER_GRADING_STAGES_SIM_RUN_H
#define GRADER_GRADING_STAGES_SIM_RUN_H

#include "grader/analysis/launch_log.h"
#include "grader/grading/stages/stages.h"

// The budget for one checked case, in warp instructions. One thread that does all of a case's work
// stays within it, and an endless loop uses it up in a few seconds.
enum { CASE_BUDGET_INSTRUCTIONS = 60000000 };

struct sim_run {
    const struct task_job *job;
    struct program *program;
    struct timekeeper *timekeeper; // or NULL; set it before the first sim_run_keep_running
    struct findings findings;
    struct launch_log launch_log;
    struct running_program running;
    bool is_running;
    GString *output; // printed by the host halves that have ended
};

struct sim_run *sim_run_new(const struct task_job *job, const char *folder, GError **error);
void sim_run_free(struct sim_run *sim_run);

// Starts the simulator and the submission, unless they are still running.
bool sim_run_keep_running(struct sim_run *sim_run, GError **error);
// Stops the submission, and copies the start of all that it has printed into `out`.
void sim_run_take_output(char *out, size_t out_bytes, struct sim_run *sim_run);

// Adds a finding and returns false if this worker has used up its processor time.
bool sim_run_check_time(struct findings *findings);
// Adds a finding if the kernels have printed more than the limit.
void sim_run_check_printing(struct findings *findings, const struct sim_run *sim_run);
// Returns whether to skip the remaining cases, because each would slowly repeat a finding.
bool sim_run_is_hopeless(const struct findings *findings);

#endif
