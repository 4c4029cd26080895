// The worker's side of one program: it checks each call that the stand-in forwards, and carries it
// out on a device. A session does no input or output; host.h feeds it.
//
// A whole program's calls take effect at once. A graded function's device work is only queued, to
// be run back to back after the function has returned, and it can learn nothing from the device.
// A graded timer's calls take effect at once too, and a timekeeper gives it the time.
#ifndef GRADER_RUNTIME_CALL_SERVER_H
#define GRADER_RUNTIME_CALL_SERVER_H

#include "grader/findings/finding.h"
#include "grader/runtime/standin/wire.h"
#include "grader/runtime/timekeeper.h"
#include "grader/toolchain/program.h"

// For one call of a graded function. The driver takes this much without making its caller wait, so
// all of it can be queued before the clock starts.
enum { GRADED_MOST_OPERATIONS = 500, GRADED_UPLOAD_LIMIT_BYTES = 64 << 10 };
// For one call of a graded timer. On a GPU, these take a few seconds.
enum { TIMED_MOST_LAUNCHES = 250 };
// Memory of its own that a graded function may hold, beyond the size of the task's buffers.
enum { GRADED_SCRATCH_LIMIT_BYTES = 256 << 20 };

struct server_options {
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

struct call_server;

// Loads the program's kernels. If that fails there is a finding, and the session is over.
struct call_server *server_open(const struct server_options *options);
void server_close(struct call_server *server);

// Replaces a call with its reply, whose payload goes in `answer`. Any message is safe to pass.
void server_answer(struct call_server *server, struct wire_message *message, const void *payload,
                   GByteArray *answer);

// Whether the program has to be stopped. There is a finding that says why.
bool server_is_over(const struct call_server *server);
bool server_is_of_a_timer(const struct call_server *server);
bool server_read_clock(const struct call_server *server);

// What the memory at an address is called, or NULL if the device has none there.
const char *server_memory_name(const struct call_server *server, device_address address);

// Lets the program use a buffer of the grader's, but not free it.
void server_lend(struct call_server *server, device_address address, size_t size_bytes,
                 const char *name);
void server_take_back(struct call_server *server, device_address address);

// Whether there is work in the queue, or a timer has launched a kernel.
bool server_was_given_work(const struct call_server *server);
// Hands the queue to the device, and does not wait for it.
enum device_status server_run_queue(struct call_server *server);

#endif
