// A workload on a real GPU, under the rig's stopwatch.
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

// The card must be able to run the probe. After a failure there is nothing to close.
bool timed_open(struct timed *out, const struct probe *probe, const struct locked_gpu *gpu,
                const struct toolchain *toolchain, GError **error);
// False if the device failed at any time since it was opened.
bool timed_close(struct timed *timed, GError **error);

// Adds steps until a run is long enough to hide its start and its end.
void timed_calibrate(struct timed *timed);
struct reading timed_run(struct timed *timed);

// What a run at the present number of steps comes to.
struct probe_result timed_result(const struct timed *timed, struct reading reading);
// The median of several runs, with the output of the last checked.
struct probe_result timed_measure(struct timed *timed);

#endif
