// Confines a child process that handles a submission: Landlock limits its files, and seccomp its
// other system calls. Neither needs root. If the kernel lacks either and we are root, the child
// also runs as an unprivileged user. docs/architecture.md says what confinement does and does not
// promise.
#ifndef GRADER_PROCESS_CONFINE_H
#define GRADER_PROCESS_CONFINE_H

#include <linux/filter.h>
#include <stdbool.h>

struct unprivileged_user;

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

#endif
