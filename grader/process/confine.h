// Confinement of a child process that handles a submission: Landlock for files, seccomp for
// everything else. It needs no root. Where the kernel lacks either, root has the child run as an
// unprivileged user too. docs/architecture.md says what it does and does not promise.
#ifndef GRADER_PROCESS_CONFINE_H
#define GRADER_PROCESS_CONFINE_H

#include <linux/filter.h>
#include <stdbool.h>

struct unprivileged_user;

enum confined_role {
    CONFINED_COMPILER, // may start processes, and write in one folder
    CONFINED_HOST,     // a submission's host half: computes, and talks on the files it was given
};

struct confinement {
    enum confined_role role;
    const char *const *toolchain; // folders and files to read and run; NULL ends each list
    const char *const *hidden;    // closed even where they lie inside one of those
    const char *own_file;         // the program to run, hidden or not, or NULL
    const char *writable;         // a folder, or NULL
    const char *const *programs;  // of the toolchain, that it has to be able to run; may be NULL
};

// What confine_prepare leaves for confine_finish.
struct prepared_confinement {
    struct sock_fprog filter; // of no length where there is no seccomp
    int program_fd;           // a copy of `own_file` to run in its place, or -1
};

// Returns what this kernel lacks, or NULL. A child is confined by whatever it has.
const char *confinement_missing(void);

// These two confine this process, for good and with all that it starts. On failure errno says why.
// Its parent can set its limits between the two, and the second needs no new memory.
bool confine_prepare(struct prepared_confinement *out, const struct confinement *confinement,
                     const struct unprivileged_user *user);
bool confine_finish(const struct prepared_confinement *prepared,
                    const struct confinement *confinement, const struct unprivileged_user *user);

// The kernel's two parts.
bool landlock_available(void);
bool landlock_apply(const struct confinement *confinement);
bool syscall_filter_available(void);
bool syscall_filter_build(struct sock_fprog *out, enum confined_role role);

// What a process was trying to do, when the filter stopped this system call: "start a process".
const char *syscall_purpose(int number);

#endif
