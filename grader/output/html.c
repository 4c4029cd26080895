#include "grader/output/html.h"

void html(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

void html_message(GString *out, const char *message) {
    g_auto(GStrv) pieces = g_strsplit(message, "`", -1);
    for (int i = 0; pieces[i]; i++) {
        if (i % 2 == 1 && pieces[i + 1])
            html(out, "<code>%s</code>", pieces[i]);
        else
            html(out, "%s%s", i % 2 ? "`" : "", pieces[i]);
    }
}
