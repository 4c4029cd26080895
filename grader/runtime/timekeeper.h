// A timekeeper supplies the clocks of a program whose own timing code is graded. The call server
// tells it of all device work, and has it handle streams, events, waits and the host's clocks.
//
// Streams and events are numbers that the program chose, so a timekeeper must accept any value.
#ifndef GRADER_RUNTIME_TIMEKEEPER_H
#define GRADER_RUNTIME_TIMEKEEPER_H

#include "grader/device/device.h"
#include "grader/runtime/standin/wire.h"

enum activity { ACTIVITY_NONE, ACTIVITY_LAUNCH, ACTIVITY_COPY, ACTIVITY_ALLOCATION };

// One call that gives the device something to do.
struct device_call {
    enum activity activity; // a fill counts as a copy, and a free as an allocation
    uint64_t stream;
    bool holds_host; // the host blocks until the work is done
    uint64_t kernel; // the kernel's index, if this is a launch
};

struct timekeeper {
    bool skips_kernels;   // launches are checked and take their time, but do not run
    size_t most_launches; // a timer that launches more often is stopped

    // Called before and after the device is given a call. `end` is skipped if the call fails.
    void (*begin)(struct timekeeper *, const struct device_call *);
    void (*end)(struct timekeeper *, const struct device_call *);

    // Returns the time on the host's clock.
    double (*read_s)(struct timekeeper *);
    // Records an event in a stream, like cudaEventRecord.
    void (*record_event)(struct timekeeper *, uint64_t event, uint64_t stream);
    // Makes the stream's later work wait for the event, like cudaStreamWaitEvent.
    void (*hold)(struct timekeeper *, uint64_t stream, uint64_t event);
    // Waits for the device, or for the stream or event `which`. Returns DEVICE_OK or a kernel's
    // fault.
    enum device_status (*wait)(struct timekeeper *, enum wire_wait, uint64_t which);
    // Stores the time between two events, like cudaEventElapsedTime. Returns a cudaError_t.
    int (*elapsed)(double *time_s, struct timekeeper *, uint64_t start, uint64_t end);
};

#endif
