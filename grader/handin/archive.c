#include "grader/handin/archive.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "common/failure.h"
#include "grader/toolchain/kit.h"

static const char link_refusal[] = "is a link, or another thing that is not a plain file";
static const char escape_refusal[] = "has a path that leads out of its zip";
static const char depth_refusal[] = "lies more than 16 folders deep";
static const char count_refusal[] = "is past the limit of 10,000 files and folders";
G_STATIC_ASSERT(MOST_FOLDER_DEPTH == 16 && MOST_IN_HANDIN == 10000);

char *name_as_text(const char *name) {
    char *composed =
        g_utf8_validate(name, -1, NULL) ? g_utf8_normalize(name, -1, G_NORMALIZE_NFC) : NULL;
    return composed ? composed : g_uri_escape_string(name, "/ ()", true);
}

static void clear_entry(void *element) {
    struct entry *entry = element;
    g_free(entry->path);
    g_free(entry->disk_path);
}

static struct archive *archive_new(void) {
    struct archive *archive = g_new0(struct archive, 1);
    archive->entries = g_array_new(false, false, sizeof(struct entry));
    g_array_set_clear_func(archive->entries, clear_entry);
    return archive;
}

void archive_free(struct archive *archive) {
    g_array_unref(archive->entries);
    g_clear_pointer(&archive->zip, zip_discard);
    g_clear_pointer(&archive->bytes, g_bytes_unref);
    g_free(archive);
}

struct walk {
    GArray *entries;
    char *skipped;
    int room; // how many more entries this hand-in may have
};

static void walk_folder(struct walk *walk, const char *folder, const char *prefix, int depth);

static void walk_item(struct walk *walk, const char *disk_path, const char *prefix, int depth) {
    struct stat facts;
    g_autofree char *name = name_as_text(strrchr(disk_path, '/') + 1);
    if (strcmp(name, "__MACOSX") == 0 || g_strcmp0(disk_path, walk->skipped) == 0 ||
        lstat(disk_path, &facts) != 0)
        return;
    const bool is_folder = S_ISDIR(facts.st_mode);
    struct entry entry = {g_strconcat(prefix, name, is_folder ? "/" : "", NULL),
                          .disk_path = g_strdup(disk_path)};
    if (--walk->room < 0)
        entry.refusal = count_refusal;
    else if (!is_folder && !S_ISREG(facts.st_mode))
        entry.refusal = link_refusal;
    else if (is_folder && depth == MOST_FOLDER_DEPTH)
        entry.refusal = depth_refusal;
    else if (is_folder && access(disk_path, R_OK | X_OK) != 0)
        entry.refusal = "is a folder that you have no permission to read";
    g_array_append_val(walk->entries, entry);
    if (is_folder && !entry.refusal)
        walk_folder(walk, disk_path, entry.path, depth + 1);
}

// Lists a folder's entries recursively. Each top-level item gets the entry limit of one hand-in. A
// single top-level item may contain all the hand-ins, so it gets the limit of a whole download.
static void walk_folder(struct walk *walk, const char *folder, const char *prefix, int depth) {
    g_auto(GStrv) paths = folder_entries(folder, "");
    for (char **path = paths; *path && (depth == 0 || walk->room >= 0); path++) {
        if (depth == 0)
            walk->room = paths[1] ? MOST_IN_HANDIN : MOST_IN_DOWNLOAD;
        walk_item(walk, *path, prefix, depth);
    }
}

static bool is_plain_or_folder(zip_t *zip, zip_uint64_t index) {
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(zip, index, 0, &system, &attributes);
    const mode_t kind = system == ZIP_OPSYS_UNIX ? attributes >> 16 & S_IFMT : 0;
    return kind == 0 || kind == S_IFREG || kind == S_IFDIR;
}

// Lists one entry of a zip, unless it is hidden. Backslashes, which some Windows programs write,
// become slashes.
static void list_zip_entry(struct archive *archive, zip_uint64_t index) {
    const char *stored = zip_get_name(archive->zip, index, ZIP_FL_ENC_GUESS);
    g_autofree char *name = g_strdelimit(name_as_text(stored ? stored : ""), "\\", '/');
    const char *path = name + (g_str_has_prefix(name, "./") ? 2 : 0);
    g_auto(GStrv) parts = g_strsplit(path, "/", MOST_FOLDER_DEPTH + 2);
    bool escapes = path[0] == '/' || (g_ascii_isalpha(path[0]) && path[1] == ':');
    bool is_clutter = !*path;
    for (char **part = parts; *part; part++) {
        escapes |= strcmp(*part, "..") == 0;
        is_clutter |= (**part == '.' && (*part)[1]) || strcmp(*part, "__MACOSX") == 0;
    }
    if (is_clutter && !escapes)
        return;
    struct entry entry = {g_strdup(path), .index = index};
    if (escapes)
        entry.refusal = escape_refusal;
    else if (g_strv_length(parts) > MOST_FOLDER_DEPTH + 1)
        entry.refusal = depth_refusal;
    else if (!is_plain_or_folder(archive->zip, index))
        entry.refusal = link_refusal;
    g_array_append_val(archive->entries, entry);
}

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const struct entry *)a)->path, ((const struct entry *)b)->path);
}

// Opens a zip and lists its entries. Takes ownership of `source`, which is NULL if creating it
// failed; `cause` then says why.
static struct archive *open_zip(zip_source_t *source, zip_error_t *cause, int most_entries,
                                GError **error) {
    struct archive *archive = archive_new();
    archive->zip = source ? zip_open_from_source(source, ZIP_RDONLY, cause) : NULL;
    const zip_int64_t count = archive->zip ? zip_get_num_entries(archive->zip, 0) : -1;
    if (!archive->zip) {
        fail(error, "cannot be opened as a zip: %s", zip_error_strerror(cause));
        zip_source_free(source);
    } else if (count > most_entries) {
        fail(error, "holds more than the limit of %d files and folders", most_entries);
    }
    zip_error_fini(cause);
    if (count < 0 || count > most_entries) {
        archive_free(archive);
        return NULL;
    }
    for (zip_int64_t index = 0; index < count; index++)
        list_zip_entry(archive, index);
    g_array_sort(archive->entries, compare_entries);
    return archive;
}

struct archive *archive_open_bytes(GBytes *bytes, GError **error) {
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source =
        zip_source_buffer_create(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, &cause);
    struct archive *archive = open_zip(source, &cause, MOST_IN_HANDIN, error);
    if (archive)
        archive->bytes = g_bytes_ref(bytes);
    return archive;
}

struct archive *archive_open(const char *path, const char *skipped, GError **error) {
    g_autofree char *real = realpath(path, NULL);
    if (!real || access(real, R_OK) != 0) {
        fail(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (g_file_test(real, G_FILE_TEST_IS_DIR)) {
        struct archive *archive = archive_new();
        g_autofree char *real_skipped = skipped ? realpath(skipped, NULL) : NULL;
        walk_folder(&(struct walk){archive->entries, .skipped = real_skipped}, real, "", 0);
        return archive;
    }
    zip_error_t cause;
    zip_error_init(&cause);
    struct archive *archive =
        open_zip(zip_source_file_create(real, 0, -1, &cause), &cause, MOST_IN_DOWNLOAD, error);
    if (!archive)
        g_prefix_error(error, "%s ", path);
    return archive;
}

static GBytes *refuse_size(size_t limit_bytes, GError **error) {
    fail(error, "is larger than the limit of %zu MiB", limit_bytes >> 20);
    return NULL;
}

// Unpacks one entry into memory. A zip can state a false size, so an entry is refused as soon as it
// unpacks to more than its stated size.
static GBytes *read_from_zip(zip_t *zip, uint64_t index, size_t limit_bytes, GError **error) {
    zip_stat_t facts = {0};
    if (zip_stat_index(zip, index, 0, &facts) == 0 && facts.size > limit_bytes)
        return refuse_size(limit_bytes, error);
    zip_file_t *file = zip_fopen_index(zip, index, 0);
    if (!file) {
        fail(error, "cannot be unpacked: %s", zip_strerror(zip));
        return NULL;
    }
    g_autofree char *bytes = g_malloc(facts.size + 1);
    const bool is_whole = zip_fread(file, bytes, facts.size) == (zip_int64_t)facts.size &&
                          zip_fread(file, bytes + facts.size, 1) == 0;
    zip_fclose(file);
    if (is_whole)
        return g_bytes_new_take(g_steal_pointer(&bytes), facts.size);
    fail(error, "is damaged: it does not unpack to what its zip says");
    return NULL;
}

static GBytes *read_from_disk(const char *path, size_t limit_bytes, GError **error) {
    struct stat facts;
    if (lstat(path, &facts) == 0 && (size_t)facts.st_size > limit_bytes)
        return refuse_size(limit_bytes, error);
    char *bytes = NULL;
    gsize size_bytes = 0;
    if (g_file_get_contents(path, &bytes, &size_bytes, error))
        return g_bytes_new_take(bytes, size_bytes);
    g_prefix_error(error, "cannot be read: ");
    return NULL;
}

GBytes *archive_read(const struct archive *archive, const struct entry *entry, size_t limit_bytes,
                     GError **error) {
    g_assert(!entry->refusal);
    return archive->zip ? read_from_zip(archive->zip, entry->index, limit_bytes, error)
                        : read_from_disk(entry->disk_path, limit_bytes, error);
}
