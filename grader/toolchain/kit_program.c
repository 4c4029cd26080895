#include "grader/toolchain/kit_program.h"

#include "common/failure.h"
#include "grader/process/isolate.h"
#include "grader/toolchain/cache.h"
#include "grader/toolchain/compiled.h"
#include "grader/toolchain/kit.h"

struct request {
    const char *const *files;
    int capability;
    const struct toolchain *toolchain;
    const struct entry_point *entry;
};

// Returns the path of the header that a file includes, or NULL if it is not beside that file or
// below one of the roots.
static char *find_header(const char *header, const char *includer, const char *const *roots) {
    g_autofree char *beside = g_path_get_dirname(includer);
    char *path = g_canonicalize_filename(header, beside);
    for (; path && !g_file_test(path, G_FILE_TEST_IS_REGULAR); roots++) {
        g_free(path);
        path = *roots ? g_canonicalize_filename(header, *roots) : NULL;
    }
    return path;
}

void add_with_headers(GPtrArray *paths, const char *path, const char *const *roots) {
    g_autofree char *text = NULL;
    if (g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL) ||
        !g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_ptr_array_add(paths, g_strdup(path));
    g_autoptr(GRegex) include = g_regex_new("^[ \\t]*#[ \\t]*include[ \\t]*\"(.+?)\"",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *header = g_match_info_fetch(match, 1);
        g_autofree char *found = find_header(header, path, roots);
        if (found)
            add_with_headers(paths, found, roots);
    }
}

void kit_add_with_headers(GPtrArray *paths, const char *relative) {
    g_autofree char *path = kit_path(relative);
    add_with_headers(paths, path, (const char *[]){kit_root(), NULL});
}

static bool build_kernels(const char *folder, const void *context, GError **error) {
    const struct request *request = context;
    g_autofree char *path = kit_path(request->files[0]);
    const struct build build = {.sources = (const char *[]){path, NULL},
                                .include_folders = (const char *[]){kit_root(), NULL},
                                .capability = request->capability,
                                .kernels_only = !request->entry,
                                .entry = request->entry,
                                .is_trusted = true};
    g_autofree struct findings *findings = g_new0(struct findings, 1);
    return compile(findings, folder, &build, request->toolchain, error) &&
           (findings->count == 0 ||
            fail(error, "cannot compile %s: %s", path, findings->items[0].message));
}

char *kit_build(const char *relative, const struct entry_point *entry, int capability,
                const struct toolchain *toolchain, GError **error) {
    if (kit_is_for_students())
        return !entry || kit_check_has_sources("running the record kernels", error)
                   ? compiled_folder(COMPILED_KERNELS, relative, capability, error)
                   : NULL;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    kit_add_with_headers(sources, relative);
    g_ptr_array_add(sources, NULL);
    g_autofree char *name = g_path_get_basename(relative);
    g_autofree char *settings =
        g_strdup_printf("%s %d %s", toolchain->identity, capability, entry ? entry->stub : "");
    const struct request request = {&relative, capability, toolchain, entry};
    const struct cache_recipe recipe = {name, settings, (const char *const *)sources->pdata,
                                        build_kernels, &request};
    return cache_entry(&recipe, error);
}

struct program *kit_kernels(const char *relative, int capability, const struct toolchain *toolchain,
                            GError **error) {
    g_autofree char *folder = kit_build(relative, NULL, capability, toolchain, error);
    return folder ? program_open(folder, toolchain, error) : NULL;
}

static bool prepare_one(G_GNUC_UNUSED void *result, size_t index, const void *context,
                        GError **error) {
    const struct request *request = context;
    g_autofree char *folder =
        kit_build(request->files[index], NULL, request->capability, request->toolchain, error);
    return folder != NULL;
}

static void ignore_outcome(G_GNUC_UNUSED void *result, G_GNUC_UNUSED size_t index,
                           G_GNUC_UNUSED const void *context, G_GNUC_UNUSED const char *failure) {
}

void kit_prepare_kernels(const char *const *relatives, int capability,
                         const struct toolchain *toolchain) {
    struct request request = {relatives, capability, toolchain, .entry = NULL};
    char no_result = 0;
    isolate_each(&(struct jobs){g_strv_length((char **)relatives), usable_processors(), &no_result,
                                0, &request, prepare_one, .done = ignore_outcome});
}
