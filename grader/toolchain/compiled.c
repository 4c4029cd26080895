#include "grader/toolchain/compiled.h"

#include "common/failure.h"
#include "grader/toolchain/kit.h"

bool kit_is_for_students(void) {
    g_autofree char *path = kit_path(COMPILED_FOLDER);
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool kit_check_has_sources(const char *what, GError **error) {
    return !kit_is_for_students() ||
           fail(error, "%s needs sources that a kit for students leaves out", what);
}

char *compiled_name(const char *group, const char *source, int capability) {
    g_autofree char *name = g_path_get_basename(source);
    return g_strdup_printf(COMPILED_FOLDER "/%s/%.*s/sm_%d", group, (int)strcspn(name, "."), name,
                           capability);
}

char *compiled_folder(const char *group, const char *source, int capability, GError **error) {
    for (int older = capability; older / 10 == capability / 10; older--) {
        g_autofree char *name = compiled_name(group, source, older);
        g_autofree char *path = kit_path(name);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&path);
    }
    return FAIL_WITH(
        NULL, error,
        "this kit has no %s for a card of sm_%d. Your instructor can add it with --arch, and "
        "`peaklab grade --backend sim` needs none",
        source, capability);
}
