// Confines a child process that handles a submission: Landlock limits its files, and seccomp its
// other system calls. Neither needs root. If the kernel lacks either and we are root, the child
// also runs as an unprivileged user. docs/architecture.md says what confinement does and does not
// promise.
#ifndef GRADER_PROCESS_CONFINE_H
#define GRADER_PROCESS_CONFINE_H

#include <glib.h>
#include <linux/filter.h>
#include <stdbool.h>

enum confined_role {
    CONFINED_COMPILER, // may start processes, and write in one folder
    CONFINED_HOST,     // a submission's host code: may compute, and use its open descriptors
};

// What a confined child may access.
struct confinement {
    enum confined_role role;
    const char *const *toolchain; // folders and files to read and run; NULL ends each list
    const char *const *hidden;    // paths denied even if they lie inside `toolchain`
    const char *own_file;         // the program to run, hidden or not, or NULL
    const char *writable;         // a folder, or NULL
    const char *const *programs;  // toolchain programs that it must be able to run, or NULL
};

// The user that a child runs as. All zeros means that the child keeps its parent's user.
struct unprivileged_user {
    uid_t id;     // also used as the group id
    int claim_fd; // keeps other graders from taking the same id
    bool has_private_mounts;
    pid_t keeper; // the process that restores the access lists, or 0
    int keeper_fd;
};

// The state that confine_prepare passes to confine_finish.
struct prepared_confinement {
    struct sock_fprog filter; // empty if the kernel has no seccomp
    int program_fd;           // a copy of `own_file` to run in its place, or -1
};

// Names what this kernel lacks (Landlock, seccomp or both), or returns NULL if it has both. A child
// is still confined by whichever is available.
const char *confinement_missing(void);

// Confine this process and all its future children, permanently, in two steps. The parent can set
// resource limits between the steps, because confine_finish allocates no memory. On failure errno
// says why.
bool confine_prepare(struct prepared_confinement *out, const struct confinement *confinement,
                     const struct unprivileged_user *user);
bool confine_finish(const struct prepared_confinement *prepared,
                    const struct confinement *confinement, const struct unprivileged_user *user);

// The two mechanisms of confinement, in landlock.c and syscalls.c.
bool landlock_available(void);
bool landlock_apply(const struct confinement *confinement);
bool syscall_filter_available(void);
bool syscall_filter_build(struct sock_fprog *out, enum confined_role role);

// Describes the purpose of a system call that the filter stopped, such as "start a process".
const char *syscall_purpose(int number);

// unprivileged.c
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

// private_mounts.c
// Returns whether this machine allows private mounts. It changes the caller's mounts, so call it in
// a child that then exits.
bool private_mounts_try(void);

// Mounts empty covers over the hidden paths, and makes the toolchain and the writable folder
// reachable by any user, even below a folder such as /root. On failure errno says why.
bool private_mounts_enter(const struct confinement *confinement);

#endif
