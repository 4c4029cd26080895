// The host half of a program as a child process, whose calls a session answers.
#ifndef GRADER_RUNTIME_HOST_H
#define GRADER_RUNTIME_HOST_H

#include "grader/process/process.h"
#include "grader/runtime/call_server.h"

// For a submission. It only launches kernels, which takes it microseconds.
enum {
    HOST_CPU_LIMIT_S = 3,   // for all the calls of its function
    HOST_WAIT_LIMIT_S = 10, // for each, as stall.h counts time
    HOST_MEMORY_LIMIT_MIB = 512,
    HOST_OUTPUT_LIMIT_BYTES = 1 << 20,
};

struct host {
    struct call_server *server;
    struct process process;
    int socket;
    bool is_graded;
    bool has_spoken;
    bool missed_deadline;
    bool stalled;                   // it missed the deadline because the machine did not let it run
    uint64_t returned;              // by the last call of the graded function
    struct wire_message last_words; // a WIRE_DYING, or zeros
};

// A submission: confined, within the limits above, and with its output kept.
bool host_start_graded(struct host *out, struct call_server *server, const struct program *program,
                       const struct toolchain *toolchain, GError **error);

// The user's own program, with this process's terminal. argv[0] is its host half.
bool host_start_program(struct host *out, struct call_server *server, const char *const *argv,
                        int arena_fd, GError **error);

// Answers calls until the program is ready for a call of its graded function, and returns true; or
// until it ends or has to be ended, and returns false.
bool host_serve(struct host *host);

// After host_serve has returned true: has the function called, and serves it likewise.
bool host_call(struct host *host, const uint64_t arguments[WIRE_VALUES]);

// After either has returned false. Adds a finding if the end calls for one that is not there yet.
// Fails, and adds none, if the machine was at fault.
bool host_explain_end(const struct host *host, struct findings *findings, GError **error);

void host_close(struct host *host);

#endif
