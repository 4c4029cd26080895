// A timekeeper for the simulator. Time is made up, and passes only in calls, so the same program
// reads the same times on any machine. Streams follow CUDA's rules for the legacy default stream.
#ifndef GRADER_GRADING_TIMER_VIRTUAL_CLOCK_H
#define GRADER_GRADING_TIMER_VIRTUAL_CLOCK_H

#include "grader/analysis/launch_log.h"
#include "grader/runtime/timekeeper.h"

// How long things take. A *run* is a launch that does arithmetic. Any other counts as a copy.
struct scenario {
    double run_s;
    double first_run_s; // more, for each kernel's first: once on the host, and again on the device
    double copy_s, allocation_s;
    bool skips_kernels; // then every launch is a run
};

// What the calls showed. A *span* lies between two readings of the host's clock in a row, or
// between two events whose times are subtracted.
struct conduct {
    int runs;
    int spans, runs_in_spans, most_runs_in_a_span;
    bool read_early;    // the host's clock, while a run was unfinished
    bool started_early; // its very first reading was such
    bool asked_early;   // for the time between events, before both had happened
    bool bypassed_run;  // an event was recorded in a stream that did not wait for one
};

struct virtual_clock {
    struct timekeeper keeper;
    struct scenario scenario;
    struct conduct conduct;
    const struct launch_log *launch_log; // of the simulator, for what each launch did

    double now_s;
    double runs_done_s;
    double default_done_s, blocking_done_s, all_done_s;
    GHashTable *streams_done_s, *events, *kernels_run;
    int readings, runs_at_last_reading;
};

struct virtual_clock virtual_clock_start(struct scenario scenario,
                                         const struct launch_log *launch_log);
void virtual_clock_end(struct virtual_clock *clock);

#endif
