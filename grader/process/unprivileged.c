// Runs a confined child as a user of its own, if the kernel lacks Landlock or seccomp and peaklab
// is root. That user has no account, and owns nothing but the child's folder.
//
// That user is denied the hidden paths whatever their modes: by private mounts, or else by an entry
// in their access lists that lasts as long as the child. No file's mode is ever changed.
#include "grader/process/confine.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/files.h"
#include "grader/process/access_list.h"
#include "grader/process/claim.h"
#include "grader/process/stall.h"

// Debian and systemd assign no ids in this range, and it fits a container that maps only 65,536
// ids.
enum { FIRST_ID = 60600, LAST_ID = 61183 };

enum { CAN_CHANGE_USER = 1, CAN_MOUNT = 2, UNTRIED = -1 };

static bool change_user(uid_t id) {
    return setgroups(0, NULL) == 0 && setresgid(id, id, id) == 0 && setresuid(id, id, id) == 0;
}

// Returns the CAN_ flags for what root may do here, which a container may limit, or UNTRIED if the
// test failed. A child process tests each by trying it.
static int powers_of_root(void) {
    static int powers = UNTRIED;
    if (powers != UNTRIED)
        return powers;
    const pid_t child = fork();
    if (child == 0) {
        const int can_mount = private_mounts_try() ? CAN_MOUNT : 0;
        _exit(can_mount | (change_user(FIRST_ID) ? CAN_CHANGE_USER : 0));
    }
    int status = 0;
    if (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && WIFEXITED(status))
        powers = WEXITSTATUS(status);
    return powers;
}

static bool claim_id(struct unprivileged_user *user, GError **error) {
    for (uid_t id = FIRST_ID; id <= LAST_ID; id++) {
        g_autofree char *name = g_strdup_printf("user-%u", id);
        user->claim_fd = claim_name(name);
        if (user->claim_fd < 0 && errno != EADDRINUSE)
            return fail(error, "cannot claim an unprivileged user: %s", g_strerror(errno));
        if (user->claim_fd < 0)
            continue;
        if (!getpwuid(id) && !getgrgid(id)) {
            user->id = id;
            return true;
        }
        close(user->claim_fd);
    }
    return fail(error, "no user id from %d to %d is free", FIRST_ID, LAST_ID);
}

static bool give_folder(const char *folder, uid_t id, GError **error) {
    g_auto(GStrv) paths = folder_entries(folder, "");
    bool ok = lchown(folder, id, id) == 0;
    for (char **path = paths; ok && *path; path++)
        ok = lchown(*path, id, id) == 0;
    return ok ||
           fail(error, "cannot give %s to an unprivileged user: %s", folder, g_strerror(errno));
}

static void close_all_but(int kept_fd, int other_kept_fd) {
    g_auto(GStrv) paths = folder_entries("/proc/self/fd", "");
    for (char **path = paths; *path; path++) {
        const int fd = (int)g_ascii_strtoll(strrchr(*path, '/') + 1, NULL, 10);
        if (fd != kept_fd && fd != other_kept_fd)
            close(fd);
    }
}

// Denies the user the hidden paths until the other end of the socket closes, and then restores
// them. The socket also closes if the grader is killed.
static _Noreturn void run_keeper(const struct unprivileged_user *user, const char *const *hidden,
                                 int socket) {
    setsid(); // so that Ctrl-C does not kill this process
    signal(SIGTERM, SIG_IGN);
    close_all_but(socket, user->claim_fd);
    const char is_shut_out = access_lists_shut_out(hidden, user->id, STALL_LIMIT_S) ? 1 : 0;
    char nothing;
    if (send(socket, &is_shut_out, 1, MSG_NOSIGNAL) == 1)
        TEMP_FAILURE_RETRY(read(socket, &nothing, 1));
    if (is_shut_out)
        access_lists_restore(hidden, user->id);
    _exit(0);
}

static bool start_keeper(struct unprivileged_user *user, const char *const *hidden,
                         GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot make a socket: %s", g_strerror(errno));
    const pid_t keeper = fork();
    if (keeper == 0)
        run_keeper(user, hidden, ends[1]);
    if (keeper < 0) {
        fail(error, "cannot start a process: %s", g_strerror(errno));
        close(ends[0]);
        close(ends[1]);
        return false;
    }
    close(ends[1]);
    user->keeper = keeper;
    user->keeper_fd = ends[0];
    char is_shut_out = 0;
    if (TEMP_FAILURE_RETRY(read(ends[0], &is_shut_out, 1)) != 1)
        return fail(error, "the process that closes the answers to a submission was killed");
    return is_shut_out || fail(error,
                               "cannot close the answers to a submission: the lock on access lists "
                               "was not free within %d s. Look for another peaklab that is stopped",
                               STALL_LIMIT_S);
}

bool unprivileged_user_open(struct unprivileged_user *out, const struct confinement *confinement,
                            GError **error) {
    *out = (struct unprivileged_user){0};
    if (geteuid() != 0 || !confinement_missing())
        return true;
    const int powers = powers_of_root();
    if (powers == UNTRIED)
        return fail(error, "cannot start a process to try out an unprivileged user");
    if (!(powers & CAN_CHANGE_USER))
        return true;
    out->has_private_mounts = powers & CAN_MOUNT;
    const bool needs_access_lists = !out->has_private_mounts && !landlock_available();
    return claim_id(out, error) &&
           (!confinement->writable || give_folder(confinement->writable, out->id, error)) &&
           (!needs_access_lists || start_keeper(out, confinement->hidden, error));
}

void unprivileged_user_close(struct unprivileged_user *user) {
    if (user->keeper) {
        shutdown(user->keeper_fd, SHUT_RDWR);
        close(user->keeper_fd);
        TEMP_FAILURE_RETRY(waitpid(user->keeper, NULL, 0));
    }
    if (user->id)
        close(user->claim_fd);
    *user = (struct unprivileged_user){0};
}

// Returns whether every user can run the program at this absolute path. It allocates nothing.
static bool anyone_can_run(const char *program) {
    char path[PATH_MAX];
    g_strlcpy(path, program, sizeof path);
    for (char *end = strchr(path, '\0'); end && end > path; end = strrchr(path, '/')) {
        *end = '\0';
        struct stat facts;
        if (stat(path, &facts) == 0 && !(facts.st_mode & S_IXOTH))
            return false;
    }
    return true;
}

// Drops every capability except overriding file modes, so that root cannot undo the mounts.
static bool give_up_other_privileges(void) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[2] = {0}, kept[2] = {0};
    if (syscall(SYS_capget, &header, held) != 0)
        return false;
    kept[0].permitted = held[0].permitted & CAP_TO_MASK(CAP_DAC_OVERRIDE);
    kept[0].effective = kept[0].permitted;
    return syscall(SYS_capset, &header, kept) == 0;
}

bool unprivileged_user_become(const struct unprivileged_user *user,
                              const struct confinement *confinement) {
    for (const char *const *program = confinement->programs; program && *program; program++)
        if (!anyone_can_run(*program))
            return give_up_other_privileges();
    // Forbid a submission's host code to fork, so that even without seccomp it cannot leave a
    // process running for the next child that gets this id.
    return change_user(user->id) && (confinement->role != CONFINED_HOST ||
                                     setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}) == 0);
}
