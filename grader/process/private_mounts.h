// A view of the file system that only one child has, for a root whose kernel cannot confine.
// Nothing on any disk changes, and the view ends with the child.
#ifndef GRADER_PROCESS_PRIVATE_MOUNTS_H
#define GRADER_PROCESS_PRIVATE_MOUNTS_H

#include "grader/process/confine.h"

// Returns whether this machine allows such a view. Call it in a child that then exits.
bool private_mounts_try(void);

// Covers the hidden paths, and opens a way for any user to the toolchain and the writable folder,
// even below a folder such as /root. On failure errno says why.
bool private_mounts_enter(const struct confinement *confinement);

#endif
