#include "grader/process/confine.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

const char *confinement_missing(void) {
    if (!landlock_available())
        return syscall_filter_available() ? "Landlock" : "Landlock or seccomp";
    return syscall_filter_available() ? NULL : "seccomp";
}

// Copies a program into memory, where any user can run it whatever its mode and its folder.
// Returns the copy's descriptor, or -1.
static int copy_program(const char *path) {
    const int original = open(path, O_RDONLY | O_CLOEXEC);
    if (original < 0)
        return -1;
    const int copy = memfd_create("program", MFD_CLOEXEC);
    ssize_t copied_bytes = copy < 0 ? -1 : 1;
    while (copied_bytes > 0)
        copied_bytes = sendfile(copy, original, NULL, 1 << 20);
    close(original);
    return copied_bytes == 0 ? copy : -1;
}

bool confine_prepare(struct prepared_confinement *out, const struct confinement *confinement,
                     const struct unprivileged_user *user) {
    *out = (struct prepared_confinement){.program_fd = -1};
    if (user->id && confinement->own_file) {
        out->program_fd = copy_program(confinement->own_file);
        if (out->program_fd < 0)
            return false;
    }
    return (!user->has_private_mounts || private_mounts_enter(confinement)) &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           (!landlock_available() || landlock_apply(confinement)) &&
           (!syscall_filter_available() || syscall_filter_build(&out->filter, confinement->role));
}

bool confine_finish(const struct prepared_confinement *prepared,
                    const struct confinement *confinement, const struct unprivileged_user *user) {
    if (user->id && !unprivileged_user_become(user, confinement))
        return false;
    prctl(PR_SET_PDEATHSIG, SIGKILL); // a change of user has cleared it
    return prepared->filter.len == 0 ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &prepared->filter, 0, 0) == 0;
}
