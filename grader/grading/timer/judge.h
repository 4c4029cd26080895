// Judges a timer by the rates that it returns in made-up worlds, each of which differs from the
// plain one in one way. A sound timer follows the kernel's time and nothing else, however it is
// written. The calls that it made only choose the words.
//
// No finding holds a virtual time or rate, which could be taken for a measurement.
#ifndef GRADER_GRADING_TIMER_JUDGE_H
#define GRADER_GRADING_TIMER_JUDGE_H

#include "grader/grading/timer/virtual_clock.h"

enum scenario_kind {
    SCENARIO_PLAIN, // only runs take time
    SCENARIO_LONGER_RUNS,
    SCENARIO_SLOW_START,
    SCENARIO_SLOW_COPIES,
    SCENARIO_SLOW_ALLOCATION,
    SCENARIO_COUNT
};

// The key chooses how long a run takes, from 5 to 10 ms, so that only a clock can tell.
struct scenario scenario_of(enum scenario_kind kind, uint64_t key);

// One call of the timer.
struct report {
    double gflops; // NaN if it did not return
    double flops;  // of one run
    double run_s;
    struct conduct conduct;
};

// Each of these adds findings that say why, if it returns false. The first two take a report from
// each world.
bool judge_waiting(struct findings *findings, const struct report reports[SCENARIO_COUNT]);
bool judge_overhead(struct findings *findings, const struct report reports[SCENARIO_COUNT]);
// Of a plain world, and a timer that waits.
bool judge_rate(struct findings *findings, const struct report *report);

// Adds a finding if the rate is that of a count which wrapped round in 32 bits.
bool explain_overflow(struct findings *findings, const struct report *report);

#endif
