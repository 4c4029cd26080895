// Runs a confined child as a user of its own, if the kernel lacks Landlock or seccomp and peaklab
// is root. That user has no account, and owns nothing but the child's folder.
//
// That user is denied the hidden paths whatever their modes: by private mounts, or else by an entry
// in their access lists that lasts as long as the child. No file's mode is ever changed.
#ifndef GRADER_PROCESS_UNPRIVILEGED_H
#define GRADER_PROCESS_UNPRIVILEGED_H

#include <glib.h>

#include "grader/process/confine.h"

// The user that a child runs as. All zeros means that the child keeps its parent's user.
struct unprivileged_user {
    uid_t id;     // also used as the group id
    int claim_fd; // keeps other graders from taking the same id
    bool has_private_mounts;
    pid_t keeper; // the process that restores the access lists, or 0
    int keeper_fd;
};

// Claims a user id for a child, and makes it the owner of the writable folder. Leaves `out` all
// zeros if this machine needs no such user, or does not allow one.
bool unprivileged_user_open(struct unprivileged_user *out, const struct confinement *confinement,
                            GError **error);

// Releases the user id and restores the access lists. Call it after the child has ended.
void unprivileged_user_close(struct unprivileged_user *user);

// Switches this process to `user`, permanently. A compiler that only root can run stays root
// instead, and drops every capability except overriding file modes. On failure errno says why.
bool unprivileged_user_become(const struct unprivileged_user *user,
                              const struct confinement *confinement);

#endif
