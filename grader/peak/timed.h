// Times a probe's workload on a real GPU, with the timing rig.
#ifndef GRADER_PEAK_TIMED_H
#define GRADER_PEAK_TIMED_H

#include "grader/peak/probe.h"
#include "grader/peak/workload.h"

struct timed {
    const struct locked_gpu *gpu;
    struct program *program;
    struct workload workload;
    struct theory theory;
};

// Sets up a probe for timing. The card must be able to run the probe. After a failure there is
// nothing to close.
bool timed_open(struct timed *out, const struct probe *probe, const struct locked_gpu *gpu,
                const struct toolchain *toolchain, GError **error);
// Frees the workload. Returns false if the device failed at any time since timed_open.
bool timed_close(struct timed *timed, GError **error);

// Raises the number of steps until a run is so long that its launch overhead does not matter.
void timed_calibrate(struct timed *timed);
struct reading timed_run(struct timed *timed);

// Turns the time of one run, at the current number of steps, into a rate and a share of the peak.
struct probe_result timed_result(const struct timed *timed, struct reading reading);
// Times several runs and returns the median. Checks the output of the last run.
struct probe_result timed_measure(struct timed *timed);

#endif
