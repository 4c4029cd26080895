// Watches a simulator: turns its hazards into findings, and keeps its launches and what they print.
#ifndef GRADER_ANALYSIS_LAUNCH_LOG_H
#define GRADER_ANALYSIS_LAUNCH_LOG_H

#include "grader/analysis/launch.h"
#include "grader/findings/finding.h"
#include "grader/sim/sim.h"

enum { LAUNCH_LOG_PRINT_LIMIT_BYTES = 16 << 20 }; // more is dropped until the buffer is drained

struct launch_log {
    const struct card *card;
    const struct program *program;
    struct findings *findings;

    GPtrArray *distinct; // of launch_counts; one that equals a recent one is not added
    GPtrArray *launches; // the finished launches, in order; each points into `distinct`
    GString *printed;
    bool is_printing;         // the current launch has printed
    struct prediction coming; // for the launch that is added next
    double device_time_s;     // the launches' total time, as predicted
};

struct launch_log launch_log_start(const struct card *card, const struct program *program,
                                   struct findings *findings);
// Adds a launch, which the log then owns.
void launch_log_add(struct launch_log *launch_log, struct launch_counts *launch);
void launch_log_forget_launches(struct launch_log *launch_log);
void launch_log_end(struct launch_log *launch_log);

// Returns a simulator observer that writes to the log. Its context is `launch_log`.
struct sim_observer launch_log_observer(struct launch_log *launch_log);

#endif
