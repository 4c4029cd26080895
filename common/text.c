#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/failure.h"

char *text_from_bytes(const char *bytes, size_t size_bytes) {
    if (size_bytes == 0)
        return g_strdup("");
    const size_t mark_bytes = size_bytes >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return memchr(bytes, '\0', size_bytes) ? NULL
                                           : g_strndup(bytes + mark_bytes, size_bytes - mark_bytes);
}

char *text_read(const char *path, GError **error) {
    return text_read_within(path, TEXT_FILE_LIMIT_BYTES >> 20, error);
}

char *text_read_within(const char *path, int limit_mib, GError **error) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return FAIL_WITH(NULL, error, "cannot read %s: %s", path, g_strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return FAIL_WITH(NULL, error, "%s is not a plain file", path);
    if (facts.st_size > (off_t)limit_mib << 20)
        return FAIL_WITH(NULL, error, "%s is larger than the limit of %d MiB", path, limit_mib);
    g_autofree char *bytes = NULL;
    gsize size_bytes = 0;
    if (!g_file_get_contents(path, &bytes, &size_bytes, error))
        return NULL;
    char *text = text_from_bytes(bytes, size_bytes);
    if (!text)
        fail(error, "%s holds NUL bytes, so it is UTF-16 or not text: save it as UTF-8", path);
    return text;
}

void text_copy(char *out, size_t out_bytes, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    size_t length = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (g_unichar_iscntrl(letter) && letter != '\n' && letter != '\t')
            continue;
        if (length + g_unichar_to_utf8(letter, NULL) >= out_bytes)
            break;
        length += g_unichar_to_utf8(letter, out + length);
    }
    out[length] = '\0';
}

char *text_clean(const char *text) {
    const size_t room_bytes = 3 * strlen(text) + 1; // an invalid byte becomes three
    char *clean = g_malloc(room_bytes);
    text_copy(clean, room_bytes, text);
    return clean;
}

GString *text_on_one_line(const char *text) {
    g_autofree char *clean = text_clean(text);
    return g_string_new(g_strdelimit(clean, "\n\t", ' '));
}

void text_format(char *out, size_t out_bytes, const char *format, ...) {
    DECLARE_FORMATTED(text, format);
    text_copy(out, out_bytes, text);
}

// g_intern_string would do, but LeakSanitizer reports the tables that it outgrows.
const char *text_keep_exact(const char *text) {
    static GStringChunk *kept;
    if (!kept)
        kept = g_string_chunk_new(4096);
    return g_string_chunk_insert_const(kept, text);
}

const char *text_keep(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return text_keep_exact(valid);
}

const char *text_keep_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_keep(text);
}

void sentences_add(GPtrArray *sentences, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *sentence = text_keep(text);
    if (*sentence && !g_ptr_array_find(sentences, sentence, NULL))
        g_ptr_array_add(sentences, (void *)sentence);
}

void sentences_add_all(GPtrArray *sentences, const GPtrArray *more) {
    for (guint i = 0; i < more->len; i++)
        sentences_add(sentences, "%s", (const char *)more->pdata[i]);
}

char *text_line(const char *text, int line) {
    for (int i = 1; i < line && *text; i++) {
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return g_strstrip(g_strndup(text, strcspn(text, "\n")));
}

const char *text_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

// Returns how many letters to add, drop or change to turn `from` into `to`, ignoring case.
static size_t edit_distance(const char *from, const char *to) {
    const size_t length = strlen(to);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t changed =
                diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
            diagonal = row[j];
            row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *text_nearest(const char *typed, const char *const *choices) {
    const char *nearest = NULL;
    size_t least = MIN(3, strlen(typed));
    for (; *choices; choices++) {
        const size_t distance = edit_distance(typed, *choices);
        if (distance < least) {
            least = distance;
            nearest = *choices;
        }
    }
    return nearest;
}

void text_add_item(GString *list, const char *separator, const char *format, ...) {
    DECLARE_FORMATTED(item, format);
    g_string_append_printf(list, "%s%s", list->len ? separator : "", item);
}

bool text_matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

char **text_match_groups(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

char *text_replace(const char *pattern, const char *text, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}
