// A submission on a device, with its host half running and ready to have its function called.
// A trial runs in a job of isolate.h. If the machine fails during a call, that job gives up.
#ifndef GRADER_GRADING_CHECK_RUNNING_PROGRAM_H
#define GRADER_GRADING_CHECK_RUNNING_PROGRAM_H

#include "grader/grading/check/problem.h"
#include "grader/runtime/host.h"

struct running_program {
    struct device *device;
    struct findings *findings;
    struct call_server *server;
    struct host host;
    bool is_over; // its host half or its device is lost, and a finding says why
};

bool running_program_open(struct running_program *out, struct device *device,
                          const struct program *program, const struct toolchain *toolchain,
                          struct findings *findings, GError **error);
// For a timer, whose calls take effect at once.
bool running_program_open_timed(struct running_program *out, struct device *device,
                                const struct program *program, const struct toolchain *toolchain,
                                struct findings *findings, struct timekeeper *timekeeper,
                                GError **error);
void running_program_close(struct running_program *running);

// Calls the function, whose device work is left in the session's queue. False if the trial is over.
bool running_program_call(struct running_program *running, const struct problem *problem);
bool running_program_call_with(struct running_program *running, const uint64_t values[WIRE_VALUES]);
// What the last call returned, as a double. NaN if the trial is over.
double running_program_result(const struct running_program *running);

// Runs that queue to its end, untimed. False if the trial is over.
bool running_program_run(struct running_program *running);

// Ends the trial with a finding, unless the status is DEVICE_OK.
bool running_program_check(struct running_program *running, enum device_status status);

#endif
