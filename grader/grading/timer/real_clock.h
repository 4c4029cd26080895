// A timekeeper for the GPU. The program gets the card's own events and the machine's own clock, and
// each of its launches is also timed by events of the grader's. All its streams are one.
#ifndef GRADER_GRADING_TIMER_REAL_CLOCK_H
#define GRADER_GRADING_TIMER_REAL_CLOCK_H

#include <glib.h>

#include "grader/runtime/timekeeper.h"

struct real_clock {
    struct timekeeper keeper;
    struct device *gpu;
    GHashTable *events;
    GArray *launches;
    void *before; // the event in front of the launch that has begun
};

// Of the kernel that took longest in all, leaving out its first launch if it has more.
struct run_times {
    double least_s, median_s, mean_s;
};

struct real_clock real_clock_start(struct device *gpu);
void real_clock_end(struct real_clock *clock);

// False if nothing was launched, or the GPU is lost.
bool real_clock_run_times(struct run_times *out, struct real_clock *clock);

#endif
