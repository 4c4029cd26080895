#include "grader/workspace/benches.h"

#include "grader/output/json.h"
#include "grader/output/terminal.h"
#include "grader/workspace/stored.h"
#include "grader/workspace/workspace.h"

static const struct stored_kind kind = {".bench.json", .format = JSON_FORMAT};

void bench_keep(json_t *result) {
    g_autoptr(GError) error = NULL;
    g_autofree char *top = workspace_find(NULL);
    g_autofree char *folder = top ? workspace_stored_path(top, NULL, NULL) : NULL;
    if (folder && !stored_add(folder, &kind, result, &error))
        print_styled(stderr, STYLE_WARNING, "peaklab: this result is not kept: %s\n",
                     error->message);
    json_decref(result);
}

json_t *benches_in(const char *top) {
    g_autofree char *folder = workspace_stored_path(top, NULL, NULL);
    return stored_in(folder, &kind);
}
