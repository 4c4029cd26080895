#include "grader/workspace/bundle.h"

#include <zip.h>

#include "common/failure.h"
#include "common/files.h"
#include "common/text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

static zip_t *open_zip(const char *path, int flags, GError **error) {
    int code = 0;
    zip_t *zip = zip_open(path, flags, &code);
    if (!zip) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        fail(error, "cannot open %s: %s", path, zip_error_strerror(&cause));
        zip_error_fini(&cause);
    }
    return zip;
}

static bool add_file(zip_t *zip, const char *top, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(top, name, NULL);
    zip_source_t *source = zip_source_file(zip, path, 0, -1);
    if (source && zip_file_add(zip, name, source, ZIP_FL_ENC_UTF_8) >= 0)
        return true;
    zip_source_free(source);
    return fail(error, "cannot pack %s: %s", path, zip_strerror(zip));
}

static bool write_zip(const char *path, const char *top, const char *const *names, GError **error) {
    g_autoptr(zip_t) zip = open_zip(path, ZIP_CREATE | ZIP_TRUNCATE, error);
    if (!zip)
        return false;
    for (; *names; names++)
        if (!add_file(zip, top, *names, error))
            return false;
    if (zip_close(zip) != 0)
        return fail(error, "cannot write %s: %s", path, zip_strerror(zip));
    zip = NULL; // closing has freed it
    return true;
}

static bool holds_file(zip_t *zip, const char *top, const char *name, GError **error) {
    size_t size_bytes = 0;
    g_autofree char *bytes = read_in(top, name, &size_bytes, error);
    if (!bytes)
        return false;
    g_autofree char *packed = g_malloc(size_bytes + 1);
    g_autoptr(zip_file_t) file = zip_fopen(zip, name, 0);
    return (file && zip_fread(file, packed, size_bytes + 1) == (zip_int64_t)size_bytes &&
            memcmp(packed, bytes, size_bytes) == 0) ||
           fail(error, "the zip's copy of %s differs from yours. Pack again", name);
}

bool bundle_write(const char *path, const char *top, const char *const *names, GError **error) {
    if (!write_zip(path, top, names, error))
        return false;
    g_autoptr(zip_t) zip = open_zip(path, ZIP_RDONLY | ZIP_CHECKCONS, error);
    bool ok = zip != NULL;
    for (; ok && *names; names++)
        ok = holds_file(zip, top, *names, error);
    return ok;
}

bool is_zip_name(const char *path) {
    return text_matches("(?i)\\.zip$", path);
}
