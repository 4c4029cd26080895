#include "grader/class/handin.h"

#include "common/text.h"

enum { MOST_REFUSALS = 10, MOST_ZIPS = 100 };

struct reading {
    struct handin handin;
    const struct piece *piece;
    size_t read_bytes;
    int zips;
    bool is_full;
};

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

char *plain_name(const char *name) {
    static GRegex *additions;
    if (!additions)
        additions =
            g_regex_new("(?<=.)(?: ?\\(\\d+\\)|-[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}|-\\d+|"
                        "(?: -)? copy(?: \\d+)?)++(?=\\.)|(?<=\\.cu|\\.c|\\.md)\\.(txt|cu)$",
                        G_REGEX_RAW, 0, NULL);
    g_autofree char *lower = g_ascii_strdown(name, MIN(strlen(name), NAME_MAX));
    g_autofree char *once =
        g_regex_replace_literal(additions, g_strstrip(lower), -1, 0, "", 0, NULL);
    return g_regex_replace_literal(additions, once, -1, 0, "", 0, NULL);
}

bool handed_is_notes(const struct handed_file *file) {
    return g_str_has_suffix(file->name, ".md") || g_str_has_suffix(file->name, ".txt");
}

static void refuse(struct reading *reading, const char *path, const char *why) {
    if (reading->piece)
        reading->handin.last_refused_version =
            MAX(reading->handin.last_refused_version, reading->piece->version);
    if (reading->handin.refusals->len < MOST_REFUSALS)
        g_ptr_array_add(reading->handin.refusals,
                        g_strdup_printf("%s is refused: it %s.", path, why));
}

static GBytes *read_within_limits(struct reading *reading, const struct archive *archive,
                                  const struct entry *entry, const char *path, size_t limit_bytes) {
    g_autoptr(GError) why_not = NULL;
    g_autoptr(GBytes) bytes = archive_read(archive, entry, limit_bytes, &why_not);
    // What fails to unpack has cost time as well.
    reading->read_bytes += bytes ? g_bytes_get_size(bytes) : limit_bytes / 16;
    reading->is_full = reading->read_bytes > HANDIN_LIMIT_BYTES ||
                       reading->handin.files->len == MOST_IN_HANDIN || reading->zips > MOST_ZIPS;
    if (!bytes)
        refuse(reading, path, why_not->message);
    if (reading->is_full)
        refuse(reading, path,
               "takes the hand-in past its limit of 64 MiB, 10,000 sources or 100 zips, so nothing "
               "after it is read either");
    return reading->is_full ? NULL : g_steal_pointer(&bytes);
}

static void handed_file_free(struct handed_file *file) {
    g_free(file->path);
    g_free(file->name);
    g_free(file->text);
    g_free(file);
}

// Takes over the text.
static struct handed_file *handed_file_new(const struct reading *reading, const char *path,
                                           const char *name, char *text) {
    const struct handed_file file = {g_strdup(path), g_strdup(name), text, reading->piece};
    return g_memdup2(&file, sizeof file);
}

static void add_text(struct reading *reading, const char *path, const char *name, GBytes *bytes) {
    char *text = text_from_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (!text) {
        refuse(reading, path,
               "holds NUL bytes, so it is UTF-16 or not text, and needs saving as UTF-8");
        return;
    }
    g_ptr_array_add(reading->handin.files, handed_file_new(reading, path, name, text));
}

static void read_entry(struct reading *reading, const struct archive *archive,
                       const struct entry *entry, const char *path, int zip_depth);

static void read_all(struct reading *reading, const struct archive *archive, const char *prefix,
                     int zip_depth) {
    for (guint i = 0; i < archive->entries->len && !reading->is_full; i++) {
        const struct entry *entry = &g_array_index(archive->entries, struct entry, i);
        g_autofree char *path = g_strconcat(prefix, entry->path, NULL);
        read_entry(reading, archive, entry, path, zip_depth);
    }
}

static void add_zip(struct reading *reading, const char *path, GBytes *bytes, int zip_depth) {
    g_autoptr(GError) why_not = NULL;
    struct archive *inner = archive_open_bytes(bytes, &why_not);
    if (!inner) {
        refuse(reading, path, why_not->message);
        return;
    }
    g_autofree char *prefix = g_strconcat(path, "/", NULL);
    read_all(reading, inner, prefix, zip_depth);
    archive_free(inner);
}

static void read_entry(struct reading *reading, const struct archive *archive,
                       const struct entry *entry, const char *path, int zip_depth) {
    const char *slash = strrchr(path, '/');
    g_autofree char *name = plain_name(slash ? slash + 1 : path);
    const bool is_zip = g_str_has_suffix(name, ".zip");
    if (entry->refusal) {
        refuse(reading, path, entry->refusal);
    } else if (is_zip && zip_depth == MOST_ZIP_DEPTH) {
        refuse(reading, path, "is a zip inside three others");
    } else if (matches("\\.(tar|tgz|gz|xz|bz2|zst|rar|7z)$", name)) {
        refuse(reading, path, "is an archive, but not a zip");
    } else if (is_zip || matches("\\.(cu|c|cpp)$|^notes.*\\.(md|txt)$", name)) {
        reading->zips += is_zip;
        g_autoptr(GBytes) bytes = read_within_limits(
            reading, archive, entry, path, is_zip ? HANDIN_LIMIT_BYTES : TEXT_FILE_LIMIT_BYTES);
        if (bytes && is_zip)
            add_zip(reading, path, bytes, zip_depth + 1);
        else if (bytes)
            add_text(reading, path, name, bytes);
    } else if (reading->handin.unread->len < MOST_IN_HANDIN && !g_str_has_suffix(path, "/")) {
        g_ptr_array_add(reading->handin.unread, handed_file_new(reading, path, name, NULL));
    }
}

static struct reading reading_new(void) {
    const GDestroyNotify free_file = (GDestroyNotify)handed_file_free;
    return (struct reading){.handin = {.files = g_ptr_array_new_with_free_func(free_file),
                                       .refusals = g_ptr_array_new_with_free_func(g_free),
                                       .unread = g_ptr_array_new_with_free_func(free_file)}};
}

struct handin handin_read(const struct archive *archive, const GArray *pieces) {
    struct reading reading = reading_new();
    for (guint i = 0; i < pieces->len && !reading.is_full; i++) {
        reading.piece = &g_array_index(pieces, struct piece, i);
        read_entry(&reading, archive, reading.piece->entry, reading.piece->path, 0);
    }
    return reading.handin;
}

bool handin_read_path(struct handin *out, const char *path, GError **error) {
    struct archive *archive = archive_open(path, NULL, error);
    if (!archive)
        return false;
    struct reading reading = reading_new();
    read_all(&reading, archive, "", archive->zip != NULL);
    archive_free(archive);
    *out = reading.handin;
    return true;
}

void handin_clear(struct handin *handin) {
    g_ptr_array_unref(handin->files);
    g_ptr_array_unref(handin->refusals);
    g_ptr_array_unref(handin->unread);
}
