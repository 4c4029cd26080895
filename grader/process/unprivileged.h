// Where the kernel cannot confine and peaklab is root, a confined child runs as a user of its own,
// which has no account and owns nothing but the child's folder.
//
// The hidden paths are closed to that user whatever their modes: by private mounts, or else by an
// entry in their access lists that lasts as long as the child. No file's mode is ever changed.
#ifndef GRADER_PROCESS_UNPRIVILEGED_H
#define GRADER_PROCESS_UNPRIVILEGED_H

#include <glib.h>

#include "grader/process/confine.h"

// All zeros is no user: the child stays what its parent is.
struct unprivileged_user {
    uid_t id;     // also its group's
    int claim_fd; // keeps other graders from taking the same id
    bool has_private_mounts;
    pid_t keeper; // the process that restores the access lists, or 0
    int keeper_fd;
};

// Finds a user for a child, if this machine calls for one, and gives it the writable folder.
bool unprivileged_user_open(struct unprivileged_user *out, const struct confinement *confinement,
                            GError **error);

// Frees the user, once the child has ended.
void unprivileged_user_close(struct unprivileged_user *user);

// Makes this process that user, for good. A compiler that only root can run stays root instead, and
// gives up all other privileges. On failure errno says why.
bool unprivileged_user_become(const struct unprivileged_user *user,
                              const struct confinement *confinement);

#endif
