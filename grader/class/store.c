#include "grader/class/store.h"

#include "common/failure.h"
#include "grader/output/json.h"

enum { HASH_DIGITS = 32 };

static char *hash_of(const void *bytes, size_t size_bytes) {
    char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size_bytes);
    hash[HASH_DIGITS] = '\0';
    return hash;
}

static const char *store_bytes(const struct class *class, const char *name, const char *bytes,
                               size_t size_bytes, GError **error) {
    g_autofree char *hash = hash_of(bytes, size_bytes);
    const char *stored = text_keep_format("store/%s/%s", hash, name);
    return class_write_bytes(class, stored, bytes, size_bytes, error) ? stored : NULL;
}

const char *store_text(const struct class *class, const char *name, const char *text,
                       GError **error) {
    return store_bytes(class, name, text, strlen(text), error);
}

// Returns the name to store a file under, which a student never chooses: the lab's name for an
// expected file, and otherwise "other.txt".
static const char *name_in_store(const struct expected_files *expected_files,
                                 const struct handed_file *file) {
    for (guint i = 0; i < expected_files->files->len; i++)
        if (strcmp(expected_file_at(expected_files, i)->name, file->name) == 0)
            return expected_file_at(expected_files, i)->file;
    return "other.txt";
}

// Stores a document under its own extension, which handin/handin.c has checked. HTML and Markdown
// are stored as .txt, so that opening them runs none of a student's scripts.
static const char *store_document(const struct class *class, const struct handed_file *file,
                                  GError **error) {
    const char *extension = strrchr(file->name, '.');
    const bool is_text = g_regex_match_simple("^\\.(html?|md)$", extension, G_REGEX_RAW, 0);
    g_autofree char *name = g_strconcat("document", is_text ? ".txt" : extension, NULL);
    return store_bytes(class, name, g_bytes_get_data(file->document, NULL),
                       g_bytes_get_size(file->document), error);
}

static bool store_files(json_t *list, const struct class *class, const GPtrArray *files,
                        GError **error) {
    for (guint i = 0; i < files->len; i++) {
        struct handed_file *file = files->pdata[i];
        if (file->text)
            file->stored =
                store_text(class, name_in_store(&class->expected_files, file), file->text, error);
        else
            file->stored = file->document ? store_document(class, file, error) : "";
        if (!file->stored)
            return false;
        json_array_append_new(list,
                              json_pack("{ss ss}", "path", file->path, "stored", file->stored));
    }
    return true;
}

const char *store_handin(const struct class *class, struct handin *handin, GError **error) {
    json_auto_t *whole = json_pack("{sb s[] s[] so}", "attachments", handin->is_attachments,
                                   "files", "unread", "refusals", json_of_texts(handin->refusals));
    if (!store_files(json_object_get(whole, "files"), class, handin->files, error) ||
        !store_files(json_object_get(whole, "unread"), class, handin->unread, error))
        return NULL;
    g_autofree char *text = json_as_text(json_incref(whole), JSON_STYLE);
    g_autofree char *hash = hash_of(text, strlen(text));
    const char *listing = text_keep_format("uploads/%s.json", hash);
    return class_write(class, listing, text, error) ? listing : NULL;
}

char *store_read_text(const struct class *class, const char *stored, GError **error) {
    const char *path = class_path(class, stored);
    g_autofree char *text = NULL;
    gsize size_bytes = 0;
    const bool is_there = g_file_get_contents(path, &text, &size_bytes, NULL);
    g_autofree char *hash = is_there ? hash_of(text, size_bytes) : NULL;
    if (hash && strstr(stored, hash))
        return g_steal_pointer(&text);
    fail(error, "%s is %s. Name the download that it came in again", path,
         is_there ? "damaged" : "gone, or cannot be read");
    return NULL;
}

static bool read_files(GPtrArray *files, const struct class *class, const json_t *list,
                       bool has_text, GError **error) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct handed_file *file = handed_file_new(field_text(json_array_get(list, i), "path"));
        g_ptr_array_add(files, file);
        file->stored = text_keep(field_text(json_array_get(list, i), "stored"));
        file->text = has_text ? store_read_text(class, file->stored, error) : NULL;
        if (has_text && !file->text)
            return false;
    }
    return true;
}

bool store_read_handin(struct handin *out, const struct class *class, const char *listing,
                       GError **error) {
    g_autofree char *text = store_read_text(class, listing, error);
    if (!text)
        return false;
    json_auto_t *whole = json_loads(text, 0, NULL);
    *out = handin_new();
    out->is_attachments = json_is_true(json_object_get(whole, "attachments"));
    texts_from_json(out->refusals, json_object_get(whole, "refusals"));
    if (read_files(out->files, class, json_object_get(whole, "files"), true, error) &&
        read_files(out->unread, class, json_object_get(whole, "unread"), false, error))
        return true;
    handin_clear(out);
    return false;
}

bool stored_are_same(const char *a, const char *b) {
    return *a && strncmp(a, b, strlen("store/") + HASH_DIGITS) == 0;
}
