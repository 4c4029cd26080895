// Finding nvcc, and telling one toolchain from another.
#include "tests/support/run.h"

TEST(a_setting_of_nvcc_gives_the_cache_another_key) {
    const char *const settings[][2] = {
        {"NVCC_PREPEND_FLAGS", "-DONE"}, {"NVCC_APPEND_FLAGS", "-DONE"}, {"NVCC_CCBIN", "g++"}};
    const char *plain = the_toolchain()->identity;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *before = g_strdup(g_getenv(settings[i][0]));
        g_setenv(settings[i][0], settings[i][1], true);
        struct toolchain *changed = toolchain_find(NULL);
        if (before)
            g_setenv(settings[i][0], before, true);
        else
            g_unsetenv(settings[i][0]);
        CHECK(changed && strcmp(changed->identity, plain) != 0);
        toolchain_free(changed);
    }
}
