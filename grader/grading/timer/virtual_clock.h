// The timekeeper for a student's timer on the simulator. Time is virtual, and advances only during
// calls, so a program reads the same times on any machine.
#ifndef GRADER_GRADING_TIMER_VIRTUAL_CLOCK_H
#define GRADER_GRADING_TIMER_VIRTUAL_CLOCK_H

#include "grader/analysis/launch_log.h"
#include "grader/runtime/stream_order.h"
#include "grader/runtime/timekeeper.h"

// How long each operation takes in virtual time. A *run* is a launch that does arithmetic. Any
// other launch counts as a copy.
struct scenario {
    double run_s;
    double first_run_s; // extra for each kernel's first run: once on the host, again on the device
    double copy_s, allocation_s;
    bool skips_kernels; // kernels are not simulated, so every launch counts as a run
};

// How the timer used clocks and events. A *span* lies between two consecutive readings of the
// host's clock, or between two events whose times are subtracted.
struct conduct {
    int runs;
    int spans, runs_in_spans, most_runs_in_a_span;
    bool read_early;    // read the host's clock while a run was unfinished
    bool started_early; // took its very first reading while a run was unfinished
    bool asked_early;   // asked for the time between events before both had happened
    bool bypassed_run;  // recorded an event in a stream that did not wait for a run
};

struct virtual_clock {
    struct timekeeper keeper;
    struct scenario scenario;
    struct conduct conduct;
    const struct launch_log *launch_log; // the simulator's log, which shows what each launch did

    double now_s;
    double runs_done_s;
    struct stream_order *order;
    GHashTable *runs_before_events, *kernels_run;
    int readings, runs_at_last_reading;
};

struct virtual_clock virtual_clock_start(struct scenario scenario,
                                         const struct launch_log *launch_log);
void virtual_clock_end(struct virtual_clock *clock);

#endif
