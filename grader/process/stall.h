// Tells the time that a child process takes from the time that the machine keeps it waiting.
//
// A child is charged for the time in which it computes or chooses to sleep, and in which this
// process computes for it. It is not charged while it is stopped, swapped out, or waiting for a
// processor or a disk, nor while the whole machine stands still. Its descendants count as its own.
#ifndef GRADER_PROCESS_STALL_H
#define GRADER_PROCESS_STALL_H

#include <stdbool.h>
#include <sys/types.h>

enum { STALL_LIMIT_S = 30 }; // a child that cannot run at all for this long is given up

struct time_limit {
    pid_t child;
    double left_s;
    double stalled_s; // since the child last ran or slept
    // When it was last looked at, and the processor time used by then.
    double looked_s, own_cpu_s, child_cpu_s;
};

struct time_limit time_limit_start(pid_t child, double limit_s);

// Returns how long to wait for the child before the next call of time_limit_allows.
double time_limit_pause_s(const struct time_limit *limit);

// Charges the child for the time since the last look. Returns false once it has used up its time,
// or has stalled for too long. `is_idle` says that this process was only waiting for it just now:
// otherwise a sleeping child may be waiting for us.
bool time_limit_allows(struct time_limit *limit, bool is_idle);

// Returns whether time_limit_allows gave up on a stall, which is no fault of the child's.
bool time_limit_has_stalled(const struct time_limit *limit);

// Returns how long a process has waited for a processor so far, or 0 if the kernel does not say.
double time_waited_for_processor_s(pid_t pid);

#endif
