// The clocks of a program whose own timing is graded. A session that has a timekeeper tells it of
// all device work, and leaves streams, events, waits and the host's clocks to it.
//
// Streams and events are numbers that the program chose, so any may come.
#ifndef GRADER_RUNTIME_TIMEKEEPER_H
#define GRADER_RUNTIME_TIMEKEEPER_H

#include "grader/device/device.h"
#include "grader/runtime/standin/wire.h"

enum activity { ACTIVITY_NONE, ACTIVITY_LAUNCH, ACTIVITY_COPY, ACTIVITY_ALLOCATION };

// One call that gives the device something to do.
struct device_call {
    enum activity activity; // a fill is a copy, and freeing is allocation
    uint64_t stream;
    bool holds_host; // until it is done
    uint64_t kernel; // of a launch
};

struct timekeeper {
    bool skips_kernels; // launches are checked and take their time, but do not run

    // Before and after the device is given the errand. One that is refused does not end.
    void (*begin)(struct timekeeper *, const struct device_call *);
    void (*end)(struct timekeeper *, const struct device_call *);

    double (*read_s)(struct timekeeper *);
    void (*record)(struct timekeeper *, uint64_t event, uint64_t stream);
    // What the stream is given from now on comes after the event.
    void (*hold)(struct timekeeper *, uint64_t stream, uint64_t event);
    // `which` is a stream or an event. A status other than DEVICE_OK is a kernel's fault.
    enum device_status (*wait)(struct timekeeper *, enum wire_wait, uint64_t which);
    // Returns a cudaError_t.
    int (*elapsed)(double *time_s, struct timekeeper *, uint64_t start, uint64_t end);
};

#endif
