#include "common/ini.h"

#include "common/failure.h"
#include "common/text.h"

// Regular expressions, with their replacements, that turn what people type and editors save into
// the syntax that GKeyFile accepts.
static const char *const tidying[][2] = {
    {"\\r\\n?", "\n"},
    {"\xc2\xa0", " "},
    {"^[ \t]*;.*|[ \t]#(?:[ \t].*)?$", ""},                  // comments
    {"^[ \t]*(\\[[ -~]*\\]|\\w+(?=[ \t]*=))", "\\L\\1"},     // sections and keys
    {"^(\\w+[ \t]*=)[ \t]*([\"'])(.*)\\2[ \t]*$", "\\1\\3"}, // quoted values
};

static struct ini open_file(const char *path, bool is_typed) {
    struct ini ini = {.path = path ? path : "", .keys = g_key_file_new()};
    g_autofree char *text = path ? text_read(path, &ini.error) : NULL;
    for (size_t i = 0; text && is_typed && i < G_N_ELEMENTS(tidying); i++) {
        g_autoptr(GRegex) regex = g_regex_new(
            tidying[i][0], G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);
        g_autofree char *before = text;
        text = g_regex_replace(regex, before, -1, 0, tidying[i][1], 0, NULL);
    }
    if (text && !g_key_file_load_from_data(ini.keys, text, -1, G_KEY_FILE_NONE, &ini.error))
        g_prefix_error(&ini.error, "%s: ", path);
    return ini;
}

struct ini ini_open(const char *path) {
    return open_file(path, false);
}

struct ini ini_open_typed(const char *path) {
    return open_file(path, true);
}

bool ini_close(struct ini *ini, GError **error) {
    g_key_file_free(ini->keys);
    if (!ini->error)
        return true;
    g_propagate_error(error, ini->error);
    return false;
}

void ini_reject(struct ini *ini, const char *format, ...) {
    DECLARE_FORMATTED(reason, format);
    if (!ini->error)
        fail(&ini->error, "%s: in [%s], %s", ini->path, ini->section, reason);
}

bool ini_has(const struct ini *ini, const char *key) {
    return g_key_file_has_key(ini->keys, ini->section, key, NULL);
}

char *ini_text(struct ini *ini, const char *key) {
    char *value = g_key_file_get_value(ini->keys, ini->section, key, NULL);
    if (value)
        return g_strstrip(value);
    ini_reject(ini, "`%s` is missing", key);
    return g_strdup("");
}

double ini_number(struct ini *ini, const char *key, double least, double most) {
    g_autofree char *text = ini_text(ini, key);
    char *end = NULL;
    const double value = g_ascii_strtod(text, &end);
    if (end != text && !*end && value >= least && value <= most)
        return value;
    ini_reject(ini, "`%s` must be a plain number from %g to %g, not \"%s\"", key, least, most,
               text);
    return 0;
}

double ini_number_or(struct ini *ini, const char *key, double least, double most, double absent) {
    return ini_has(ini, key) ? ini_number(ini, key, least, most) : absent;
}

bool ini_boolean_or(struct ini *ini, const char *key, bool absent) {
    if (!ini_has(ini, key))
        return absent;
    g_autofree char *text = ini_text(ini, key);
    const bool is_true = g_ascii_strcasecmp(text, "true") == 0;
    if (!is_true && g_ascii_strcasecmp(text, "false") != 0)
        ini_reject(ini, "`%s` must be true or false, not \"%s\"", key, text);
    return is_true;
}

void ini_allow_only(struct ini *ini, const char *const *keys) {
    g_auto(GStrv) present = g_key_file_get_keys(ini->keys, ini->section, NULL, NULL);
    g_autofree char *known = g_strjoinv(", ", (char **)keys);
    for (char **key = present; key && *key; key++)
        if (!g_strv_contains(keys, *key))
            ini_reject(ini, "`%s` is not one of: %s", *key, known);
}
