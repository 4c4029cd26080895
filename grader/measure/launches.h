// Parses a program's launches, which the tap (our wrapper around the CUDA runtime) logs in the
// timed run and in the counting run.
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

// Parses the tap's log into an array of measured_launch. Launches that failed become findings.
GArray *launches_parse(struct findings *findings, const char *log, const struct program *program);

// Gives the nth timed launch of each kernel and shape the totals of the nth counted one.
void launches_take_counts(GArray *timed, const GArray *counted);

// Returns a string that is equal for launches of the same kernel with the same grid and block.
char *launch_key(const struct measured_launch *launch);

// Returns a launch's FLOPs and bytes. The bytes are those that threads asked for, which caches may
// have served.
struct work measured_work(const struct measured_launch *launch);

// Returns the bytes of the distinct sectors that a launch read, plus those that it wrote. That is
// its least DRAM traffic if L2 holds none of them before or after. Returns NaN if it is not known.
double distinct_bytes(const struct measured_launch *launch);
// Returns the share of DRAM's bandwidth that the distinct bytes need. Returns NaN if they are not
// known, if they fit in L2, or if the launch was so fast that L2 must have held some of them.
double dram_share(const struct measured_launch *launch, const struct card *card);

#endif
