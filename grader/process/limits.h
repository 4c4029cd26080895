// Resource limits: those that peaklab sets on a child, and those that it has inherited itself.
// An inherited limit that is lower than ours is the machine's doing, never a submission's.
#ifndef GRADER_PROCESS_LIMITS_H
#define GRADER_PROCESS_LIMITS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// 0 is no limit. A child with a limit on memory also gets the usual stack, and room for its open
// files, whatever this process has.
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
