// Lets only one grader at a time use each GPU, across all users. The lock is on a file in /tmp, or
// in $PEAKLAB_LOCK_DIR where users do not share a /tmp. The file is never written or removed.
#include "grader/gpu/gpu.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/failure.h"
#include "grader/process/progress.h"

enum { LOCK_LIMIT_S = 600, RETRY_US = 20000 };

// Opens the lock file, and creates it readable by all if it is missing. In /tmp, O_CREAT is refused
// for another user's file, so an existing file is opened without that flag.
static int open_for_all(const char *path) {
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    const mode_t mask = umask(0);
    const int made = open(path, flags | O_CREAT | O_EXCL, 0444);
    umask(mask);
    return made < 0 && errno == EEXIST ? open(path, flags) : made;
}

static bool wait_for(int fd, const char *path, GError **error) {
    const gint64 deadline_us = g_get_monotonic_time() + (gint64)LOCK_LIMIT_S * G_USEC_PER_SEC;
    for (bool has_said = false; flock(fd, LOCK_EX | LOCK_NB) != 0; has_said = true) {
        if (errno != EWOULDBLOCK)
            return fail(error, "cannot lock %s: %s", path, g_strerror(errno));
        if (g_get_monotonic_time() > deadline_us)
            return fail(error, "another grader has held the GPU (%s) for %d s", path, LOCK_LIMIT_S);
        if (!has_said)
            progress_announce("Waiting for the GPU, which another grader is using");
        g_usleep(RETRY_US);
    }
    progress_clear();
    return true;
}

int gpu_lock(const struct gpu_facts *facts, GError **error) {
    const char *folder = g_getenv("PEAKLAB_LOCK_DIR");
    g_autofree char *path =
        g_strdup_printf("%s/peaklab-gpu-%s.lock", folder ? folder : "/tmp", facts->uuid);
    const int fd = open_for_all(path);
    if (fd < 0)
        fail(error, "cannot open %s: %s", path, g_strerror(errno));
    if (fd < 0 || wait_for(fd, path, error))
        return fd;
    close(fd);
    return -1;
}
