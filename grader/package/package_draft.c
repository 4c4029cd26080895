#include "grader/package/package_draft.h"

#include <errno.h>

#include "common/failure.h"
#include "grader/process/scratch.h"
#include "grader/toolchain/kit.h"
#include "grader/workspace/bundle.h"

struct package_draft package_new(void) {
    struct package_draft draft = {.prefix = "", .names = g_ptr_array_new_with_free_func(g_free)};
    draft.folder = scratch_new_folder(&draft.error);
    return draft;
}

static void add_bytes(struct package_draft *draft, const char *name, const char *bytes,
                      size_t size_bytes, int mode) {
    g_autofree char *whole_name = g_strconcat(draft->prefix, name, NULL);
    if (draft->error ||
        g_ptr_array_find_with_equal_func(draft->names, whole_name, g_str_equal, NULL))
        return;
    g_autofree char *path = g_build_filename(draft->folder, whole_name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        fail(&draft->error, "cannot make %s: %s", folder, g_strerror(errno));
    else if (g_file_set_contents_full(path, bytes, (gssize)size_bytes,
                                      G_FILE_SET_CONTENTS_CONSISTENT, mode, &draft->error))
        g_ptr_array_add(draft->names, g_steal_pointer(&whole_name));
}

void package_add_text(struct package_draft *draft, const char *name, const char *text) {
    add_bytes(draft, name, text, strlen(text), 0666);
}

// Returns whether the bytes are a script or an ELF binary. The content decides, because a kit that
// was copied through a Windows drive may have lost its file modes.
static bool is_program(const char *bytes) {
    return g_str_has_prefix(bytes, "#!") || g_str_has_prefix(bytes, "\177ELF");
}

static bool is_withheld(const struct package_draft *draft, const char *path) {
    return draft->withheld &&
           g_ptr_array_find_with_equal_func(draft->withheld, path, g_str_equal, NULL);
}

void package_add_copy(struct package_draft *draft, const char *name, const char *path,
                      const char *left_out) {
    g_autofree char *bytes = NULL;
    gsize size_bytes = 0;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_auto(GStrv) entries = folder_entries(path, "");
        for (char **entry = entries; *entry; entry++) {
            const char *own_name = strrchr(*entry, '/') + 1;
            g_autofree char *inner = g_build_filename(name, own_name, NULL);
            if (!is_withheld(draft, *entry) && (!left_out || !g_str_has_prefix(own_name, left_out)))
                package_add_copy(draft, inner, *entry, left_out);
        }
    } else if (!draft->error && g_file_get_contents(path, &bytes, &size_bytes, &draft->error)) {
        add_bytes(draft, name, bytes, size_bytes, is_program(bytes) ? 0777 : 0666);
    }
}

void package_add_from_kit(struct package_draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *path = kit_path(name);
    package_add_copy(draft, name, path, NULL);
}

// Copies the draft to the folder `path`. On failure, removes the folder unless it existed before.
static void copy_out(struct package_draft *draft, const char *path) {
    const bool is_new = !g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
    struct package_draft copy = {(char *)path, "", .names = g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *top = g_build_filename(draft->folder, draft->prefix, NULL);
    package_add_copy(&copy, "", top, NULL);
    draft->error = copy.error;
    if (copy.error && is_new)
        remove_tree(path);
    g_ptr_array_unref(copy.names);
}

bool package_finish(struct package_draft *draft, const char *path, GError **error) {
    g_ptr_array_add(draft->names, NULL);
    if (!draft->error && is_zip_name(path))
        bundle_write(path, draft->folder, (const char *const *)draft->names->pdata, &draft->error);
    else if (!draft->error)
        copy_out(draft, path);
    g_ptr_array_unref(draft->names);
    g_free(draft->folder);
    if (draft->error)
        g_propagate_error(error, draft->error);
    return !draft->error;
}
