// Gives one child its own view of the file system (a mount namespace). Root uses this where the
// kernel lacks Landlock or seccomp. Nothing on any disk changes, and the view ends with the child.
#ifndef GRADER_PROCESS_PRIVATE_MOUNTS_H
#define GRADER_PROCESS_PRIVATE_MOUNTS_H

#include "grader/process/confine.h"

// Returns whether this machine allows private mounts. It changes the caller's mounts, so call it in
// a child that then exits.
bool private_mounts_try(void);

// Mounts empty covers over the hidden paths, and makes the toolchain and the writable folder
// reachable by any user, even below a folder such as /root. On failure errno says why.
bool private_mounts_enter(const struct confinement *confinement);

#endif
