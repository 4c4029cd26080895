#include "grader/workspace/stored.h"

#include "common/failure.h"
#include "common/files.h"
#include "grader/output/json.h"
#include "grader/output/terminal.h"

bool stored_add(const char *folder, const struct stored_kind *kind, json_t *value, GError **error) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S-%f");
    g_autofree char *path = g_strconcat(folder, "/", stamp, kind->suffix, NULL);
    g_autofree char *text = json_dumps(value, JSON_STYLE);
    return write_safely(path, text, strlen(text), error);
}

static json_t *load(const char *path, const struct stored_kind *kind, GError **error) {
    json_error_t problem;
    json_auto_t *value = json_load_file(path, 0, &problem);
    int format = 0;
    if (!value || json_unpack_ex(value, &problem, 0, "{si}", "format", &format) != 0)
        fail(error, "%s", problem.text);
    else if (format > kind->format)
        fail(error, "its format is that of a newer peaklab than this one");
    else if (!kind->is_sound || kind->is_sound(value, error))
        return json_incref(value);
    return NULL;
}

json_t *stored_in(const char *folder, const struct stored_kind *kind) {
    json_t *values = json_array();
    g_auto(GStrv) paths = folder_entries(folder, kind->suffix);
    for (char **path = paths; *path; path++) {
        g_autoptr(GError) error = NULL;
        json_t *value = load(*path, kind, &error);
        if (value)
            json_array_append_new(values, value);
        else
            print_styled(stderr, STYLE_WARNING, "peaklab: %s is left out: %s\n", *path,
                         error->message);
    }
    return values;
}
