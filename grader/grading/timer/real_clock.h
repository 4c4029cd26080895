// The timekeeper for a student's timer on the GPU. The program gets real GPU events and the real
// host clock, and the grader also times each launch with its own events. All streams act as one.
#ifndef GRADER_GRADING_TIMER_REAL_CLOCK_H
#define GRADER_GRADING_TIMER_REAL_CLOCK_H

#include <glib.h>

#include "grader/runtime/timekeeper.h"

struct real_clock {
    struct timekeeper keeper;
    struct device *gpu;
    GHashTable *events;
    GArray *launches;
    void *before; // the event that was recorded before the current launch
};

// Statistics of the launch times of the kernel that took longest in total. Its first launch is left
// out, unless that is the only one.
struct run_times {
    double least_s, median_s, mean_s;
};

struct real_clock real_clock_start(struct device *gpu);
void real_clock_end(struct real_clock *clock);

// Computes the run times. Returns false if nothing was launched, or the GPU is lost.
bool real_clock_run_times(struct run_times *out, struct real_clock *clock);

#endif
