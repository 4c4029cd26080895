// Limits a child process's time, without counting stalls: time in which the machine keeps it
// waiting.
//
// A child is charged while it computes or chooses to sleep, and while this process computes for it.
// It is not charged while it is stopped, swapped out, or waiting for a processor or a disk, nor
// while the whole machine is paused. Time that its descendants use counts as its own.
#ifndef GRADER_PROCESS_STALL_H
#define GRADER_PROCESS_STALL_H

#include <stdbool.h>
#include <sys/types.h>

enum { STALL_LIMIT_S = 30 }; // give up on a child that cannot run at all for this long

struct time_limit {
    pid_t child;
    double left_s;
    double stalled_s; // since the child last ran or slept
    // The time of the last check, and the CPU time that we and the child had used by then.
    double looked_s, own_cpu_s, child_cpu_s;
};

struct time_limit time_limit_start(pid_t child, double limit_s);

// Returns how long to wait for the child before the next call of time_limit_allows.
double time_limit_pause_s(const struct time_limit *limit);

// Charges the child for the time since the last check. Returns false once it has used up its time,
// or has stalled for too long. `is_idle` says that this process has just been waiting for the
// child; if not, a sleeping child may be waiting for us.
bool time_limit_allows(struct time_limit *limit, bool is_idle);

// Returns whether time_limit_allows gave up on a stall, which is no fault of the child's.
bool time_limit_has_stalled(const struct time_limit *limit);

// Returns how long a process has waited for a processor so far, or 0 if the kernel does not say.
double time_waited_for_processor_s(pid_t pid);

#endif
