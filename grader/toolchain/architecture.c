#include "grader/toolchain/architecture.h"

#include "common/text.h"
#include "grader/toolchain/kit.h"

struct architecture architecture_of_kit_file(const char *relative) {
    g_autofree char *path = kit_path(relative);
    g_autofree char *text = text_read(path, NULL);
    g_auto(GStrv) parts = g_regex_split_simple("^// Needs sm_(\\d+)(a?)", text ? text : "",
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        return (struct architecture){.capability = OLDEST_CAPABILITY};
    return (struct architecture){(int)g_ascii_strtoll(parts[1], NULL, 10), *parts[2] == 'a'};
}

bool architecture_runs_on(struct architecture needed, int capability) {
    return needed.is_exclusive ? capability == needed.capability : capability >= needed.capability;
}
