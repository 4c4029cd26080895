#include "grader/class/sentences.h"

GPtrArray *sentences_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

void sentences_add(GPtrArray *sentences, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (*sentence && !g_ptr_array_find_with_equal_func(sentences, sentence, g_str_equal, NULL))
        g_ptr_array_add(sentences, g_steal_pointer(&sentence));
}

void sentences_add_all(GPtrArray *sentences, const GPtrArray *more) {
    for (guint i = 0; i < more->len; i++)
        sentences_add(sentences, "%s", (const char *)more->pdata[i]);
}

void sentences_add_json(GPtrArray *sentences, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            sentences_add(sentences, "%s", json_string_value(json_array_get(list, i)));
}
