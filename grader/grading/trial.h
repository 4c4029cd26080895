// A submission on a device, with its host half running and ready to have its function called.
// A trial runs in a job of isolate.h. If the machine fails during a call, that job gives up.
#ifndef GRADER_GRADING_TRIAL_H
#define GRADER_GRADING_TRIAL_H

#include "grader/grading/problem.h"
#include "grader/worker/host.h"

struct trial {
    struct device *device;
    struct findings *findings;
    struct session *session;
    struct host host;
    bool is_over; // its host half or its device is lost, and a finding says why
};

bool trial_open(struct trial *out, struct device *device, const struct program *program,
                const struct toolchain *toolchain, struct findings *findings, GError **error);
// For a timer, whose calls take effect at once.
bool trial_open_timed(struct trial *out, struct device *device, const struct program *program,
                      const struct toolchain *toolchain, struct findings *findings,
                      struct timekeeper *timekeeper, GError **error);
void trial_close(struct trial *trial);

// Calls the function, whose device work is left in the session's queue. False if the trial is over.
bool trial_call(struct trial *trial, const struct problem *problem);
bool trial_call_with(struct trial *trial, const uint64_t values[WIRE_VALUES]);
// What the last call returned, as a double. NaN if the trial is over.
double trial_returned_real(const struct trial *trial);

// Runs that queue to its end, untimed. False if the trial is over.
bool trial_run(struct trial *trial);

// Ends the trial with a finding, unless the status is DEVICE_OK.
bool trial_check(struct trial *trial, enum device_status status);

#endif
