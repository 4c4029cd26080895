#include "tests/verdicts/harmless.h"

#include "common/failure.h"
#include "grader/class/sheet.h"
#include "tests/verdicts/mutation.h"

enum { FILE_COLUMN, RULE_COLUMN, LINE_COLUMN, OCCURRENCE_COLUMN, CHANGED_COLUMN, REASON_COLUMN };

GPtrArray *harmless_read(const char *path, GError **error) {
    g_autoptr(sheet_t) sheet = sheet_open(path, error);
    if (!sheet)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint row = 1; row < sheet->rows->len; row++) {
        if (!*sheet_text(sheet, row, FILE_COLUMN))
            continue;
        if (!*sheet_text(sheet, row, REASON_COLUMN))
            return FAIL_WITH(NULL, error, "row %u of %s has no reason. The columns are %s", row + 1,
                             path, HARMLESS_COLUMNS);
        const char *name = mutation_name(
            sheet_name(sheet, row, FILE_COLUMN), sheet_name(sheet, row, RULE_COLUMN),
            sheet_name(sheet, row, LINE_COLUMN),
            (int)g_ascii_strtoll(sheet_text(sheet, row, OCCURRENCE_COLUMN), NULL, 10));
        g_ptr_array_add(names, (char *)name);
    }
    return g_steal_pointer(&names);
}
