#include "grader/toolchain/disassembly.h"

#include "common/failure.h"
#include "common/text.h"
#include "grader/toolchain/cache.h"

enum { SASS_LIMIT_MIB = 256 };

static bool run_nvdisasm(const char *folder, const void *argv, GError **error) {
    struct process ended;
    const struct process_options options = {.argv = argv, .limits = compiler_limits};
    g_autofree char *text = process_run(&ended, &options, 3 * COMPILE_LIMIT_S, error);
    if (text && !process_succeeded(&ended))
        return fail(error, "nvdisasm says: %.500s", text);
    g_autofree char *path = g_build_filename(folder, "sass", NULL);
    return text && g_file_set_contents(path, text, -1, error);
}

char *disassemble(const char *cubin_path, enum disassembly_lines lines,
                  const struct toolchain *toolchain, GError **error) {
    g_autofree char *program = toolchain_program(toolchain, "nvdisasm");
    if (!program)
        return FAIL_WITH(NULL, error,
                         "nvdisasm is not installed, and the SASS cannot be read without it. "
                         "`peaklab doctor` tells how to get it");
    const char *const of_source[] = {program, "-c", "-gi", cubin_path, NULL};
    const char *const of_ptx[] = {program, "-c", "-gp", "-hex", "-ndf", cubin_path, NULL};
    const struct cache_recipe recipe = {"sass", lines == LINES_OF_PTX ? "ptx" : "source",
                                        (const char *[]){cubin_path, NULL}, run_nvdisasm,
                                        lines == LINES_OF_PTX ? of_ptx : of_source};
    g_autofree char *folder = cache_entry(&recipe, error);
    g_autofree char *path = folder ? g_build_filename(folder, "sass", NULL) : NULL;
    return path ? text_read_within(path, SASS_LIMIT_MIB, error) : NULL;
}
