#include "grader/class/storage.h"

#include "grader/workspace/workspace.h"

json_t *json_of_texts(const GPtrArray *texts) {
    json_t *list = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(list, json_of_text(texts->pdata[i]));
    return list;
}

void texts_from_json(GPtrArray *texts, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            g_ptr_array_add(texts, g_strdup(json_string_value(json_array_get(list, i))));
}

bool json_write_safely(json_t *value, size_t style, const char *path, GError **error) {
    g_assert(value);
    g_autofree char *text = json_dumps(value, style);
    json_decref(value);
    return write_safely(path, text, strlen(text), error);
}
