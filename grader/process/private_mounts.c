// Gives one child its own view of the file system (a mount namespace). Root uses this where the
// kernel lacks Landlock or seccomp. Nothing on any disk changes, and the view ends with the child.
#include "grader/process/confine.h"

#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

// A file or folder that was opened before any mount covered it.
struct kept_path {
    char *real;
    char *name; // the path as it was given, which may go through symlinks
    int fd;
};

static bool leave_shared_mounts(void) {
    return unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

// Mounts an empty folder over `path`. Users may pass through it, but not list it.
static bool cover_folder(const char *path) {
    return mount("peaklab", path, "tmpfs", MS_NOSUID | MS_NODEV, "mode=0711") == 0;
}

// Mounts /dev/null over a file, with devices disabled, so that nobody can open the file.
static bool cover_file(const char *path) {
    return mount("/dev/null", path, NULL, MS_BIND, NULL) == 0 &&
           mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_NODEV | MS_NOSUID | MS_NOEXEC, NULL) ==
               0;
}

bool private_mounts_try(void) {
    return leave_shared_mounts() && cover_file("/dev/zero") && cover_folder("/dev");
}

static bool cover(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return true;
    return S_ISDIR(facts.st_mode) ? cover_folder(path)
                                  : !S_ISREG(facts.st_mode) || cover_file(path);
}

// Opens each path that exists, and returns them as an array of kept_path.
static GArray *keep(const char *const *paths) {
    GArray *kept = g_array_new(false, false, sizeof(struct kept_path));
    for (const char *const *path = paths; *path; path++) {
        char *real = realpath(*path, NULL);
        if (!real)
            continue;
        const struct kept_path one = {real, g_canonicalize_filename(*path, NULL),
                                      open(real, O_PATH | O_CLOEXEC)};
        g_array_append_val(kept, one);
    }
    return kept;
}

// Lets any user pass through the folders above `path`. A folder that forbids this is covered with
// an empty one, and the folders below it on the path are created again there.
static bool clear_way_to(const char *path) {
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(path, slash - path);
        struct stat facts;
        if (stat(folder, &facts) != 0) {
            if (mkdir(folder, 0755) != 0)
                return false;
        } else if (!(facts.st_mode & S_IXOTH) && !cover_folder(folder)) {
            return false;
        }
    }
    return true;
}

// Bind-mounts a kept file or folder at its real path, if a cover now hides that path.
static bool mount_again(const struct kept_path *kept) {
    struct stat wanted, found;
    if (fstat(kept->fd, &wanted) != 0 || !clear_way_to(kept->real))
        return false;
    if (stat(kept->real, &found) != 0) {
        const int made =
            S_ISDIR(wanted.st_mode) ? mkdir(kept->real, 0755) : mknod(kept->real, S_IFREG, 0);
        if (made != 0)
            return false;
    } else if (found.st_dev == wanted.st_dev && found.st_ino == wanted.st_ino) {
        return true;
    }
    g_autofree char *source = g_strdup_printf("/proc/self/fd/%d", kept->fd);
    return mount(source, kept->real, NULL, MS_BIND | MS_REC, NULL) == 0;
}

// Makes a kept path reachable by any user. Its `name` becomes a symlink and not a second mount, so
// that a cover inside it applies through both paths.
static bool reveal(const struct kept_path *kept) {
    return mount_again(kept) && clear_way_to(kept->name) &&
           (access(kept->name, F_OK) == 0 || symlink(kept->real, kept->name) == 0);
}

bool private_mounts_enter(const struct confinement *confinement) {
    if (!leave_shared_mounts())
        return false;
    umask(022);
    // The exec that follows frees these arrays and closes their descriptors.
    const GArray *toolchain = keep(confinement->toolchain), *hidden = keep(confinement->hidden);
    const GArray *writable = keep((const char *[]){confinement->writable, NULL});
    for (guint i = 0; i < toolchain->len; i++) // a failure here only reduces access
        reveal(&g_array_index(toolchain, struct kept_path, i));
    for (guint i = 0; i < hidden->len; i++)
        if (!cover(g_array_index(hidden, struct kept_path, i).real))
            return false;
    return writable->len == 0 || reveal(&g_array_index(writable, struct kept_path, 0));
}
