#include "grader/package/parcel.h"

#include <errno.h>

#include "common/failure.h"
#include "grader/process/scratch.h"
#include "grader/toolchain/kit.h"
#include "grader/workspace/bundle.h"

struct parcel parcel_new(void) {
    struct parcel parcel = {.prefix = "", .names = g_ptr_array_new_with_free_func(g_free)};
    parcel.folder = scratch_new_folder(&parcel.error);
    return parcel;
}

static void add_bytes(struct parcel *parcel, const char *name, const char *bytes, size_t size_bytes,
                      int mode) {
    g_autofree char *whole_name = g_strconcat(parcel->prefix, name, NULL);
    if (parcel->error ||
        g_ptr_array_find_with_equal_func(parcel->names, whole_name, g_str_equal, NULL))
        return;
    g_autofree char *path = g_build_filename(parcel->folder, whole_name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        fail(&parcel->error, "cannot make %s: %s", folder, g_strerror(errno));
    else if (g_file_set_contents_full(path, bytes, (gssize)size_bytes,
                                      G_FILE_SET_CONTENTS_CONSISTENT, mode, &parcel->error))
        g_ptr_array_add(parcel->names, g_steal_pointer(&whole_name));
}

void parcel_add_text(struct parcel *parcel, const char *name, const char *text) {
    add_bytes(parcel, name, text, strlen(text), 0666);
}

// A kit that came through a Windows drive may have lost its modes, so they go by the content.
static bool is_program(const char *bytes) {
    return g_str_has_prefix(bytes, "#!") || g_str_has_prefix(bytes, "\177ELF");
}

void parcel_add_copy(struct parcel *parcel, const char *name, const char *path,
                     const char *left_out) {
    g_autofree char *bytes = NULL;
    gsize size_bytes = 0;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_auto(GStrv) entries = folder_entries(path, "");
        for (char **entry = entries; *entry; entry++) {
            const char *own_name = strrchr(*entry, '/') + 1;
            g_autofree char *inner = g_build_filename(name, own_name, NULL);
            if (!left_out || !g_str_has_prefix(own_name, left_out))
                parcel_add_copy(parcel, inner, *entry, left_out);
        }
    } else if (!parcel->error && g_file_get_contents(path, &bytes, &size_bytes, &parcel->error)) {
        add_bytes(parcel, name, bytes, size_bytes, is_program(bytes) ? 0777 : 0666);
    }
}

void parcel_add_from_kit(struct parcel *parcel, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *path = kit_path(name);
    parcel_add_copy(parcel, name, path, NULL);
}

// Copies the parcel to a folder. If that fails, a folder that was not there before is removed.
static void copy_out(struct parcel *parcel, const char *path) {
    const bool is_new = !g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
    struct parcel copy = {(char *)path, "", g_ptr_array_new_with_free_func(g_free), NULL};
    g_autofree char *top = g_build_filename(parcel->folder, parcel->prefix, NULL);
    parcel_add_copy(&copy, "", top, NULL);
    parcel->error = copy.error;
    if (copy.error && is_new)
        remove_tree(path);
    g_ptr_array_unref(copy.names);
}

bool parcel_finish(struct parcel *parcel, const char *path, GError **error) {
    g_ptr_array_add(parcel->names, NULL);
    if (!parcel->error && is_zip_name(path))
        bundle_write(path, parcel->folder, (const char *const *)parcel->names->pdata,
                     &parcel->error);
    else if (!parcel->error)
        copy_out(parcel, path);
    g_ptr_array_unref(parcel->names);
    g_free(parcel->folder);
    if (parcel->error)
        g_propagate_error(error, parcel->error);
    return !parcel->error;
}
