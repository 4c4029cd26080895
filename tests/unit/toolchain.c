// Finding nvcc, and telling one toolchain from another.
#include <sys/stat.h>

#include "grader/toolchain/removed.h"
#include "tests/support/run.h"

// Returns the toolchain's part of the cache's key, with one variable of the environment changed.
static const char *identity_with(const char *variable, const char *value) {
    g_autofree char *before = g_strdup(g_getenv(variable));
    g_setenv(variable, value, true);
    struct toolchain *changed = toolchain_find(NULL);
    if (before)
        g_setenv(variable, before, true);
    else
        g_unsetenv(variable);
    REQUIRE(changed);
    const char *identity = format("%s", changed->identity);
    toolchain_free(changed);
    return identity;
}

TEST(a_setting_of_nvcc_gives_the_cache_another_key) {
    const char *const settings[][2] = {
        {"NVCC_PREPEND_FLAGS", "-DONE"}, {"NVCC_APPEND_FLAGS", "-DONE"}, {"NVCC_CCBIN", "g++"}};
    const char *plain = the_toolchain()->identity;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        CHECK(strcmp(identity_with(settings[i][0], settings[i][1]), plain) != 0);
}

TEST(a_host_compiler_that_is_upgraded_in_place_gives_the_cache_another_key) {
    const char *folder = new_folder();
    const char *script =
        format("#!/bin/sh\ncase \"$*\" in *--version*) exec cat '%s/version';; esac\n"
               "exec gcc \"$@\"\n",
               folder);
    const char *compiler = write_file(folder, "g++", script);
    REQUIRE(chmod(compiler, 0755) == 0);
    write_file(folder, "version", "gcc (Test) 12.2.0\n");
    const char *old = identity_with("NVCC_CCBIN", compiler);
    CHECK_TEXT(identity_with("NVCC_CCBIN", compiler), old);
    write_file(folder, "version", "gcc (Test) 12.3.0\n");
    CHECK(strcmp(identity_with("NVCC_CCBIN", compiler), old) != 0);
}

TEST(what_cuda_13_removed_gets_its_replacement) {
    static const char *const cases[][2] = {
        {"identifier \"cudaThreadSynchronize\" is undefined", "Call cudaDeviceSynchronize"},
        {"class \"cudaDeviceProp\" has no member \"clockRate\"", "cudaDevAttrClockRate"},
        {"'struct cudaDeviceProp' has no member named 'memoryClockRate'", "AttrMemoryClockRate"},
        {"no suitable constructor exists to convert from \"int\" to \"cudaMemLocation\"",
         "cudaMemLocationTypeDevice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *advice = advice_on_removed(cases[i][0], "");
        CHECK_CONTAINS(advice, cases[i][1]);
    }
    g_autofree char *none = advice_on_removed("class \"card\" has no member \"clockRate\"", "");
    CHECK_TEXT(none, "");
}
