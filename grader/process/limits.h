// Sets resource limits on a child, and describes the limits that peaklab itself has inherited. If
// an inherited limit is lower than ours, the machine is to blame for it, never a submission.
#ifndef GRADER_PROCESS_LIMITS_H
#define GRADER_PROCESS_LIMITS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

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

#endif
