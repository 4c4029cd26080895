#include "common/files.h"

#include <errno.h>

#include "common/failure.h"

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

bool write_safely(const char *path, const char *bytes, size_t size_bytes, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    return make_folder(folder, error) &&
           g_file_set_contents_full(path, bytes, (gssize)size_bytes,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0666, error);
}
