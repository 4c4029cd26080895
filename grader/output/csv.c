#include "grader/output/csv.h"

#include <math.h>

#include "common/text.h"

static void start_field(GString *csv) {
    if (csv->len > 0 && csv->str[csv->len - 1] != '\n')
        g_string_append_c(csv, ',');
}

// A spreadsheet reads a cell that starts with -, =, + or @ as a formula. A spreadsheet that splits
// on semicolons also starts a cell after each semicolon, whatever quotes are around it.
#define CELL_START "(^|;)"
#define FORMULA "(?=[ \"]*[-=+@])"

char *csv_plain_text(const char *cell) {
    return strchr(cell, '\'') ? text_replace(CELL_START "'" FORMULA, cell, "\\1") : g_strdup(cell);
}

void csv_add_text(GString *csv, const char *text) {
    g_autoptr(GString) field = text_on_one_line(text);
    if (strpbrk(field->str, "-=+@")) {
        g_autofree char *guarded = text_replace(CELL_START FORMULA, field->str, "\\1'");
        g_string_assign(field, guarded);
    }
    const char *quote = strpbrk(field->str, ",;\"#") ? "\"" : "";
    g_string_replace(field, "\"", "\"\"", 0);
    start_field(csv);
    g_string_append_printf(csv, "%s%s%s", quote, field->str, quote);
}

void csv_add_number(GString *csv, double number) {
    start_field(csv);
    if (isfinite(number))
        g_string_append_printf(csv, "%.6g", number);
}
