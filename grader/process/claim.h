// Names that only one grader on this machine can hold at a time. They are in no file system, so
// nothing is left behind when the holder dies.
#ifndef GRADER_PROCESS_CLAIM_H
#define GRADER_PROCESS_CLAIM_H

// Returns a descriptor that holds the name until it is closed, or -1. If another holds the name,
// errno is EADDRINUSE.
int claim_name(const char *name);

#endif
