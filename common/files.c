#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/text.h"

char *folder_holding(const char *start, const char *marker) {
    char *folder = g_canonicalize_filename(start, NULL);
    for (;;) {
        g_autofree char *path = g_build_filename(folder, marker, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return folder;
        g_autofree char *child = folder;
        if (strcmp(child, "/") == 0)
            return NULL;
        folder = g_path_get_dirname(child);
    }
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **folder_entries(const char *folder, const char *suffix) {
    GPtrArray *paths = g_ptr_array_new();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (name[0] != '.' && g_str_has_suffix(name, suffix))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, false);
}

bool make_folder(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           fail(error, "cannot make the folder %s: %s", path, g_strerror(errno));
}

char *read_in(const char *folder, const char *name, size_t *size_bytes, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *bytes = NULL;
    g_file_get_contents(path, &bytes, size_bytes, error);
    return bytes;
}

bool write_privately(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents_full(path, text, -1, 0, 0600, error);
}

bool copy_privately(const char *to, const char *from, GError **error) {
    g_autofree char *bytes = NULL;
    gsize size_bytes = 0;
    return g_file_get_contents(from, &bytes, &size_bytes, error) &&
           g_file_set_contents_full(to, bytes, (gssize)size_bytes, 0, 0700, error);
}

bool check_disk_has_room(const char *folder, GError **error) {
    const uint64_t least_bytes = 64 << 10; // a write can fail with a few blocks still free
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0) // some file systems give no sizes
        return true;
    const uint64_t free_blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    const bool has_inodes = disk.f_files == 0 || disk.f_ffree > 0;
    return (free_blocks * disk.f_frsize >= least_bytes && has_inodes) ||
           fail(error, "there is no disk space left in %s", folder);
}

// Writes all the bytes, waits until they are on the disk, and closes the file. Returns an errno.
static int write_and_close(int fd, const char *bytes, size_t size_bytes) {
    int cause = 0;
    for (size_t done = 0; done < size_bytes && !cause;) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes + done, size_bytes - done));
        if (written < 0)
            cause = errno;
        else
            done += written;
    }
    if (!cause && fsync(fd) != 0 && errno != EINVAL && errno != EROFS) // these two: not a disk file
        cause = errno;
    if (close(fd) != 0 && !cause)
        cause = errno;
    return cause;
}

// Writes directly into the file at `path`, and empties the file if that fails. Returns an errno.
static int write_in_place(const char *path, const char *bytes, size_t size_bytes) {
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    const int cause = write_and_close(fd, bytes, size_bytes);
    if (cause)
        (void)!truncate(path, 0);
    return cause;
}

// Writes a temporary file and renames it to `path`, keeping an older file's mode. Returns an errno.
static int write_and_rename(const char *path, const char *bytes, size_t size_bytes) {
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    const int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    struct stat older;
    if (stat(path, &older) == 0)
        fchmod(fd, older.st_mode & 0777);
    int cause = write_and_close(fd, bytes, size_bytes);
    if (!cause && rename(draft, path) != 0)
        cause = errno;
    if (cause)
        unlink(draft);
    return cause;
}

// Returns whether the path is a device, a pipe or a name for an open descriptor.
static bool is_stream(const char *path) {
    struct stat facts;
    return text_matches("^/(dev/(std|fd/)|proc/)", path) ||
           (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode));
}

static bool check_written(int cause, const char *path, GError **error) {
    return !cause || fail(error, "cannot write %s: %s", path, g_strerror(cause));
}

bool write_safely(const char *path, const char *bytes, size_t size_bytes, GError **error) {
    if (is_stream(path))
        return check_written(write_in_place(path, bytes, size_bytes), path, error);
    g_autofree char *folder = g_path_get_dirname(path);
    return make_folder(folder, error) &&
           check_written(write_and_rename(path, bytes, size_bytes), path, error);
}

bool write_output(const char *path, const char *bytes, size_t size_bytes, GError **error) {
    g_autofree char *target = realpath(path, NULL);
    if (is_stream(path) || (!target && g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
        return check_written(write_in_place(path, bytes, size_bytes), path, error);
    if (target && access(target, W_OK) != 0)
        return check_written(errno, path, error);
    int cause = write_and_rename(target ? target : path, bytes, size_bytes);
    // A writable file cannot be replaced if its folder is read-only, or if it is a mount point.
    if (target && (cause == EACCES || cause == EPERM || cause == EROFS || cause == EBUSY))
        cause = write_in_place(target, bytes, size_bytes);
    return check_written(cause, path, error);
}
