// Judges a student's timer by the rates that it returns in simulated scenarios. Each scenario
// differs from the plain one in one way. A correct timer's rate depends only on the kernel's time,
// however the timer is written. The calls that it made affect only the wording of the findings.
//
// No finding quotes a virtual time or rate, because a reader could take it for a measurement.
#ifndef GRADER_GRADING_TIMER_JUDGE_H
#define GRADER_GRADING_TIMER_JUDGE_H

#include "grader/grading/timer/virtual_clock.h"

enum scenario_kind {
    SCENARIO_PLAIN, // only runs of the kernel take time
    SCENARIO_LONGER_RUNS,
    SCENARIO_SLOW_START,
    SCENARIO_SLOW_COPIES,
    SCENARIO_SLOW_ALLOCATION,
    SCENARIO_COUNT
};

// Returns a scenario of this kind. The key chooses how long a run takes, from 5 to 10 ms, so that a
// timer cannot know the time without reading a clock.
struct scenario scenario_of(enum scenario_kind kind, uint64_t key);

// The outcome of one call of the timer.
struct report {
    double gflops; // NaN if it did not return
    double flops;  // of one run
    double run_s;
    struct conduct conduct;
};

// Returns whether the rate changes with the kernel's time, given one report for each scenario. If
// not, adds a finding that says why.
bool judge_waiting(struct findings *findings, const struct report reports[SCENARIO_COUNT]);
// Returns whether the rate ignores the first launch, copies and allocations, given one report for
// each scenario. If not, adds a finding that says why.
bool judge_overhead(struct findings *findings, const struct report reports[SCENARIO_COUNT]);
// Returns whether the rate is right, and if not, adds findings that say why. The report must come
// from the plain scenario, and from a timer that passed judge_waiting.
bool judge_rate(struct findings *findings, const struct report *report);

// Adds a finding and returns true if the rate comes from a FLOP count that overflowed 32 bits.
bool explain_overflow(struct findings *findings, const struct report *report);

#endif
