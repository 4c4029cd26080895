// Starts other programs, with limits, and waits for them. No shell is involved. A child dies with
// the thread that started it.
#ifndef GRADER_PROCESS_PROCESS_H
#define GRADER_PROCESS_PROCESS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "grader/process/confine.h"

// The limits for one child; 0 means no limit. A child with a memory limit also gets at least the
// usual stack size and enough open files, even if this process has less.
struct process_limits {
    int cpu_s;
    uint64_t memory_bytes;
    uint64_t file_bytes; // the size of any file that it writes, its output included
};

// Sets a child's limits, as far as the inherited hard limits allow. On failure errno says why.
bool limits_apply(pid_t child, const struct process_limits *limits);

// Names the inherited hard limits that keep a child below `limits`, as in "`ulimit -f` limits the
// size of a file to 102 kB". Returns NULL if there are none.
char *limits_withheld(const struct process_limits *limits);

// Names the soft limits that keep this process itself below `needs`, or returns NULL.
char *limits_in_force(const struct process_limits *needs);

enum { PROCESS_FIRST_FD = 3, PROCESS_MAX_FDS = 2 };

struct process_options {
    const char *const *argv;
    const char *const *environment; // NULL: ours
    const char *folder;             // NULL: ours
    bool interactive;               // shares our input, output and terminal; else output is kept
    int fds[PROCESS_MAX_FDS];       // become descriptors 3 and up
    int fd_count;
    struct process_limits limits;
    const struct confinement *confinement; // or NULL
};

struct process {
    pid_t pid;      // 0 once it has been waited for
    int output_fd;  // -1 if interactive
    int status;     // as from waitpid
    bool timed_out; // it was killed for taking too long
    bool stalled;   // it timed out because the machine did not let it run
    double cpu_s;   // CPU time, including children that it waited for
    struct process_limits limits;
    struct unprivileged_user user;
};

// Returns the argv of `program` and then `arguments`. NULL ends both lists.
char **argv_new(const char *program, const char *const *arguments);

bool process_start(struct process *out, const struct process_options *options, GError **error);

// Waits for the process to end. Kills it and its process group if it takes more than `timeout_s`,
// not counting stalls of the machine. A negative timeout means no limit.
void process_wait(struct process *process, double timeout_s);

bool process_succeeded(const struct process *process);

// Returns whether a confined child can get this signal only from outside: from another process, or
// from the kernel when memory runs out.
bool signal_is_from_outside(int number);

// Returns the first `limit_bytes` of what the process has printed.
char *process_output(const struct process *process, size_t limit_bytes);
void process_close(struct process *process);

// Runs a program to its end and returns its output, or NULL if it could not start. `ended` receives
// its exit status.
char *process_run(struct process *ended, const struct process_options *options, double timeout_s,
                  GError **error);

// Describes a wait status: "exited with status 3", "was killed by signal 11 (Segmentation fault)".
char *process_describe_end(int status);

#endif
