#include "tests/verdicts/program.h"

#include <stdio.h>

#include "grader/process/scratch.h"
#include "grader/toolchain/kit.h"

int verdicts_main(int argc, char **argv, const GOptionEntry *flags, bool (*run)(GError **error)) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, flags, NULL);
    bool passes = false;
    if (g_option_context_parse(context, &argc, &argv, &error) && kit_open(&error) &&
        scratch_open(&error)) {
        passes = run(&error);
        scratch_close();
    }
    if (!error)
        return passes ? 0 : 1;
    fprintf(stderr, "%s: %s\n", g_get_prgname(), error->message);
    return 2;
}
