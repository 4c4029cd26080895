#include "grader/reports/csv.h"

#include <math.h>

#include "common/text.h"

static void start_field(GString *csv) {
    if (csv->len > 0 && csv->str[csv->len - 1] != '\n')
        g_string_append_c(csv, ',');
}

void csv_add_text(GString *csv, const char *text) {
    g_autoptr(GString) field = text_on_one_line(text);
    if (field->len > 0 && strchr("=+-@", field->str[0]))
        g_string_prepend_c(field, '\'');
    const char *quote = strpbrk(field->str, ",\"#") ? "\"" : "";
    g_string_replace(field, "\"", "\"\"", 0);
    start_field(csv);
    g_string_append_printf(csv, "%s%s%s", quote, field->str, quote);
}

void csv_add_number(GString *csv, double number) {
    start_field(csv);
    if (isfinite(number))
        g_string_append_printf(csv, "%.6g", number);
}
