// Runs a submission on a device, with its host half waiting for calls of the task's function. Use
// it inside a job of process/isolate.h. If the machine fails during a call, that job gives up.
#ifndef GRADER_GRADING_CHECK_RUNNING_PROGRAM_H
#define GRADER_GRADING_CHECK_RUNNING_PROGRAM_H

#include "grader/grading/check/problem.h"
#include "grader/runtime/host.h"

struct running_program {
    struct device *device;
    struct findings *findings;
    struct call_server *server;
    struct host host;
    bool is_over; // the host half or the device is lost, and a finding says why
};

bool running_program_open(struct running_program *out, struct device *device,
                          const struct program *program, const struct toolchain *toolchain,
                          struct findings *findings, GError **error);
// Starts a timer's program, whose CUDA calls take effect at once and go to `timekeeper`. With a
// NULL timekeeper it acts as running_program_open.
bool running_program_open_timed(struct running_program *out, struct device *device,
                                const struct program *program, const struct toolchain *toolchain,
                                struct findings *findings, struct timekeeper *timekeeper,
                                GError **error);
void running_program_close(struct running_program *running);

// Calls the task's function, whose device work is only queued in the call server. Returns false if
// the program is over.
bool running_program_call(struct running_program *running, const struct problem *problem);
// Calls the task's function with raw 64-bit arguments. Returns false if the program is over.
bool running_program_call_with(struct running_program *running, const uint64_t values[WIRE_VALUES]);
// Returns what the last call returned, as a double, or NaN if the program is over.
double running_program_result(const struct running_program *running);

// Runs all the queued device work, without timing it. Returns false if the program is over.
bool running_program_run(struct running_program *running);

// Ends the program with a finding, unless the status is DEVICE_OK. Returns false if it is over.
bool running_program_check(struct running_program *running, enum device_status status);

#endif
