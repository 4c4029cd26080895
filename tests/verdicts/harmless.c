#include "tests/verdicts/harmless.h"

#include "common/failure.h"
#include "common/text.h"

#define FIELD "(?:\"(?:[^\"]|\"\")*\"|[^\",]*)"

// The first group is the mutant's name, exactly as the program printed it.
static const char row_pattern[] = "^((?:" FIELD ",){3}\\d+)," FIELD ",.*\\w";

GPtrArray *harmless_read(const char *path, GError **error) {
    g_autofree char *text = text_read(path, error);
    if (!text)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        if (!*g_strstrip(lines[i]) || strcmp(lines[i], HARMLESS_COLUMNS) == 0)
            continue;
        g_auto(GStrv) groups = text_match_groups(row_pattern, lines[i]);
        if (!groups)
            return FAIL_WITH(NULL, error, "line %d of %s has no reason, or not the columns %s",
                             i + 1, path, HARMLESS_COLUMNS);
        g_ptr_array_add(names, (char *)text_keep(groups[1]));
    }
    return g_steal_pointer(&names);
}
