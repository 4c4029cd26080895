#include "grader/workspace/stored.h"

#include "common/failure.h"
#include "common/files.h"
#include "grader/output/json.h"
#include "grader/output/terminal.h"
#include "grader/workspace/workspace.h"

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

static const struct stored_kind bench_kind = {".bench.json", .format = JSON_FORMAT};

void bench_keep(json_t *result) {
    g_autoptr(GError) error = NULL;
    g_autofree char *top = workspace_find(NULL);
    g_autofree char *folder = top ? workspace_stored_path(top, NULL, NULL) : NULL;
    if (folder && !stored_add(folder, &bench_kind, result, &error))
        print_styled(stderr, STYLE_WARNING, "peaklab: this result is not kept: %s\n",
                     error->message);
    json_decref(result);
}

json_t *benches_in(const char *top) {
    g_autofree char *folder = workspace_stored_path(top, NULL, NULL);
    return stored_in(folder, &bench_kind);
}
