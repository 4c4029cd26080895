// The worker's side of one program: it checks each call that the stand-in forwards, and carries it
// out on a device. A session does no input or output; host.h feeds it.
//
// A whole program's calls take effect at once. A graded function's device work is only queued, to
// be run back to back after the function has returned, and it can learn nothing from the device.
// A graded timer's calls take effect at once too, and a timekeeper gives it the time.
#ifndef GRADER_WORKER_SESSION_H
#define GRADER_WORKER_SESSION_H

#include "grader/findings/finding.h"
#include "grader/standin/wire.h"
#include "grader/toolchain/program.h"
#include "grader/worker/timekeeper.h"

// For one call of a graded function. The driver takes this much without making its caller wait, so
// all of it can be queued before the clock starts.
enum { GRADED_MOST_OPERATIONS = 500, GRADED_UPLOAD_LIMIT_BYTES = 64 << 10 };
// For one call of a graded timer. On a GPU, these take a few seconds.
enum { TIMED_MOST_LAUNCHES = 250 };
// Memory of its own that a graded function may hold, beyond the size of the task's buffers.
enum { GRADED_SCRATCH_LIMIT_BYTES = 256 << 20 };

struct session_options {
    struct device *device;
    const struct program *program;
    struct findings *findings;
    bool graded;
    uint64_t arena_bytes;
    // Or NULL. The device's observer adds to these, and the session passes them to the program.
    GString *printed;
    double *device_time_s;
    struct timekeeper *timekeeper; // of a graded timer, or NULL
};

struct session;

// Loads the program's kernels. If that fails there is a finding, and the session is over.
struct session *session_open(const struct session_options *options);
void session_close(struct session *session);

// Replaces a call with its reply, whose payload goes in `answer`. Any message is safe to pass.
void session_answer(struct session *session, struct wire_message *message, const void *payload,
                    GByteArray *answer);

// Whether the program has to be stopped. There is a finding that says why.
bool session_is_over(const struct session *session);
bool session_is_of_a_timer(const struct session *session);
bool session_read_clock(const struct session *session);

// What the memory at an address is called, or NULL if the device has none there.
const char *session_memory_name(const struct session *session, device_address address);

// Lets the program use a buffer of the grader's, but not free it.
void session_lend(struct session *session, device_address address, size_t size_bytes,
                  const char *name);
void session_take_back(struct session *session, device_address address);

// Whether there is work in the queue, or a timer has launched a kernel.
bool session_was_given_work(const struct session *session);
// Hands the queue to the device, and does not wait for it.
enum device_status session_run_queue(struct session *session);

#endif
