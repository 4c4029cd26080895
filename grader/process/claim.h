// Named locks, each of which only one grader on this machine can hold at a time. They are in no
// file system, so nothing is left behind when the holder dies.
#ifndef GRADER_PROCESS_CLAIM_H
#define GRADER_PROCESS_CLAIM_H

// Takes the lock `name`, and returns a descriptor that holds it until closed, or -1. If the lock is
// already held, errno is EADDRINUSE.
int claim_name(const char *name);

#endif
