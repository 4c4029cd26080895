// Watches a simulator: turns its hazards into findings, and keeps its launches and what they print.
#ifndef GRADER_ANALYSIS_LAUNCH_LOG_H
#define GRADER_ANALYSIS_LAUNCH_LOG_H

#include "grader/analysis/launch.h"
#include "grader/findings/finding.h"
#include "grader/sim/sim.h"

enum { LAUNCH_LOG_PRINT_LIMIT_BYTES = 16 << 20 }; // past it, output is dropped until some is taken

struct launch_log {
    const struct card *card;
    const struct program *program;
    struct findings *findings;

    GPtrArray *records;  // of launch_counts, all different
    GPtrArray *launches; // those that finished, in order; like ones share a record
    GString *printed;
    bool is_printing;     // in the launch that is running
    double device_time_s; // by the model
};

struct launch_log launch_log_start(const struct card *card, const struct program *program,
                                   struct findings *findings);
void launch_log_forget_launches(struct launch_log *launch_log);
void launch_log_end(struct launch_log *launch_log);

// Its context is `recording`.
struct sim_observer launch_log_observer(struct launch_log *launch_log);

#endif
