// The launches of a program, as the tap reported them from its timed run and its counting run.
#ifndef GRADER_MEASURE_LAUNCHES_H
#define GRADER_MEASURE_LAUNCHES_H

#include "common/roofline.h"
#include "grader/findings/finding.h"
#include "grader/runtime/tap/tap.h"
#include "grader/toolchain/program.h"

struct measured_launch {
    const struct ptx_kernel *kernel;
    uint32_t grid[3], block[3];
    double time_s;
    bool is_counted; // the counting run made the same launch
    uint64_t totals[TAP_TOTAL_COUNT];
};

// An array of measured_launch, from the tap's lines. Launches that failed become findings.
GArray *launches_parse(struct findings *findings, const char *log, const struct program *program);

// Gives the nth timed launch of each kernel and shape the totals of the nth counted one.
void launches_take_counts(GArray *timed, const GArray *counted);

// Equal for launches of one kernel in one shape.
char *launch_key(const struct measured_launch *launch);

// With the bytes that threads asked for, which caches may have served.
struct work measured_work(const struct measured_launch *launch);

#endif
