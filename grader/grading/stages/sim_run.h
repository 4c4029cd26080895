// A compiled submission on a simulator. Both are started afresh after a fault.
#ifndef GRADER_GRADING_STAGES_SIM_RUN_H
#define GRADER_GRADING_STAGES_SIM_RUN_H

#include "grader/analysis/launch_log.h"
#include "grader/grading/stages/stages.h"

struct sim_run {
    const struct task_job *job;
    struct program *program;
    struct timekeeper *timekeeper; // or NULL; set it before it runs
    struct findings findings;
    struct launch_log launch_log;
    struct running_program running;
    bool is_running;
    GString *output; // of host halves that have ended
};

struct sim_run *sim_run_new(const struct task_job *job, const char *folder, GError **error);
void sim_run_free(struct sim_run *sim_run);

bool sim_run_keep_running(struct sim_run *sim_run, GError **error);
// Stops it, and gives the start of all that it has printed.
void sim_run_take_output(char *out, size_t out_bytes, struct sim_run *sim_run);

// Each adds a finding if its limit has been passed.
bool sim_run_check_time(struct findings *findings);
void sim_run_check_printing(struct findings *findings, const struct sim_run *sim_run);
// Whether a finding would only come again, and takes time to.
bool sim_run_is_hopeless(const struct findings *findings);

#endif
