#include "grader/toolchain/compile.h"

#include <stdio.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/process/scratch.h"
#include "grader/toolchain/cache.h"
#include "grader/toolchain/code_hash.h"
#include "grader/toolchain/diagnostics.h"
#include "grader/toolchain/kit.h"

enum { FAILED_LOG_READ_BYTES = 1 << 20 };

// The linker option that redirects these runtime calls to the tap (grader/runtime/tap).
#define TAP_WRAPPED                                                                                \
    "--wrap=__cudaRegisterFatBinary,--wrap=__cudaRegisterFunction,--wrap=__cudaGetKernel,"         \
    "--wrap=__cudaLaunchKernel,--wrap=cudaLaunchKernel,--wrap=cudaLaunchCooperativeKernel,"        \
    "--wrap=cudaLaunchKernelExC"

struct compilation {
    const char *folder;
    const struct build *build;
    const struct toolchain *toolchain;
    bool as_one_unit;
};

static const char *runtime_name(const struct build *build) {
    return build->measured ? "tap" : "standin";
}

static char **runtime_files(const struct build *build, const char *suffix) {
    g_autofree char *home =
        g_build_filename(kit_root(), "grader/runtime", runtime_name(build), NULL);
    return folder_entries(home, suffix);
}

static bool build_runtime(const char *folder, const void *context, GError **error) {
    const struct compilation *job = context;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "-lib", "-o", "runtime.a", "-D_GNU_SOURCE", NULL);
    g_auto(GStrv) sources = runtime_files(job->build, ".c");
    for (char **source = sources; *source; source++) {
        g_autofree char *name = g_strconcat("kit/grader/runtime/", runtime_name(job->build),
                                            strrchr(*source, '/'), NULL);
        g_strv_builder_add(builder, name);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return toolchain_build(job->toolchain, folder, (const char *const *)arguments, error);
}

// Copies the stand-in's archive, or the tap's, into the job's folder, because a confined compiler
// cannot read the cache.
static bool stage_runtime(const struct compilation *job, GError **error) {
    g_auto(GStrv) sources = runtime_files(job->build, "");
    const struct cache_recipe recipe = {runtime_name(job->build), job->toolchain->identity,
                                        (const char *const *)sources, build_runtime, job};
    g_autofree char *entry = cache_entry(&recipe, error);
    if (!entry)
        return false;
    g_autofree char *archive = g_build_filename(entry, "runtime.a", NULL);
    g_autofree char *copy = g_build_filename(job->folder, "runtime.a", NULL);
    return copy_privately(copy, archive, error);
}

static const char *host_only_suffix(const char *path, const struct entry_point *entry) {
    if (entry)
        return entry->is_plain_c ? "c" : NULL;
    if (text_matches("\\.(cpp|cc|cxx)$", path))
        return "cpp";
    return g_str_has_suffix(path, ".c") ? "c" : NULL;
}

// Appends a source file to `unit`, after a #line that keeps its name in messages and line
// information. Quotation marks in the name are replaced, because ptxas cannot read them.
static bool append_source(GString *unit, const char *path, const struct build *build,
                          GError **error) {
    g_autofree char *text = text_read(path, error);
    if (!text)
        return false;
    g_autofree char *name =
        build->entry ? g_path_get_basename(path) : g_canonicalize_filename(path, NULL);
    g_strdelimit(name, "\"\\\n\r", '_');
    g_string_append_printf(unit, "#line 1 \"%s\"\n%s\n\n", name, text);
    return true;
}

// Starts the text of a file to compile, with the stub and the macros. Macros are written as #define
// and not -D, so that the shell that nvcc runs never sees them.
static GString *new_unit(const struct build *build) {
    GString *unit = g_string_new(build->entry ? build->entry->stub : "");
    for (const char *const *macro = build->macros; macro && *macro; macro++) {
        const int name_length = (int)strcspn(*macro, "=");
        const char *value = (*macro)[name_length] ? *macro + name_length + 1 : "1";
        g_string_append_printf(unit, "#define %.*s %s\n", name_length, *macro, value);
    }
    return unit;
}

static bool stage(GStrvBuilder *arguments, const struct compilation *job, const char *name,
                  const char *const *paths, size_t count, GError **error) {
    g_autoptr(GString) unit = new_unit(job->build);
    for (size_t i = 0; i < count; i++)
        if (!append_source(unit, paths[i], job->build, error))
            return false;
    g_strv_builder_add(arguments, name);
    return write_privately(job->folder, name, unit->str, error);
}

static bool stage_sources(GStrvBuilder *arguments, const struct compilation *job, GError **error) {
    g_autoptr(GPtrArray) cuda = g_ptr_array_new();
    const char *const *sources = job->build->sources;
    char name[32];
    for (size_t i = 0; sources[i]; i++) {
        const char *suffix = host_only_suffix(sources[i], job->build->entry);
        if (!suffix) {
            g_ptr_array_add(cuda, (char *)sources[i]);
        } else if (!job->build->kernels_only) {
            snprintf(name, sizeof name, "host%zu.%s", i, suffix);
            if (!stage(arguments, job, name, &sources[i], 1, error))
                return false;
        }
    }
    const guint per_unit = job->as_one_unit ? cuda->len : 1;
    for (guint i = 0; i < cuda->len; i += per_unit) {
        snprintf(name, sizeof name, "unit%u.cu", i);
        if (!stage(arguments, job, name, (const char *const *)&cuda->pdata[i], per_unit, error))
            return false;
    }
    return cuda->len > 0 || job->build->entry ||
           fail(error, "none of the files is CUDA source (.cu)");
}

// Links the include folders into the job's folder, and adds a -I for each. Except for a task's
// file, each source's own folder comes first, as it would if the source were compiled in place.
static bool stage_includes(GStrvBuilder *arguments, const struct compilation *job, GError **error) {
    const struct build *build = job->build;
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *source = build->sources; *source && !build->entry; source++)
        g_ptr_array_add(folders, g_path_get_dirname(*source));
    for (const char *const *folder = build->include_folders; folder && *folder; folder++)
        g_ptr_array_add(folders, g_strdup(*folder));
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *name = g_strdup_printf("folder%u", i);
        if (!link_into(job->folder, name, folders->pdata[i], error))
            return false;
        g_strv_builder_add_many(arguments, "-I", name, NULL);
    }
    return true;
}

char *compile_target(int capability) {
    // sm_90a adds Hopper's own instructions to sm_90.
    const char *variant = capability == 90 ? "a" : "";
    return g_strdup_printf("arch=compute_%d%s,code=sm_%d%s", capability, variant, capability,
                           variant);
}

static void add_options(GStrvBuilder *arguments, const struct build *build) {
    g_autofree char *target = compile_target(build->capability);
    if (build->for_debugger)
        g_strv_builder_add_many(arguments, "-g", "-G", NULL);
    else
        g_strv_builder_add_many(arguments, "-O3", "-lineinfo", NULL);
    g_strv_builder_add_many(arguments, "-std=c++17", "--extended-lambda", "--keep", "-Xptxas", "-v",
                            "-gencode", target, NULL);
    if (build->entry && build->entry->is_host_code) // the code hash needs a section per function
        g_strv_builder_add_many(arguments, "-Xcompiler", "-ffunction-sections", NULL);
    if (build->kernels_only) {
        g_strv_builder_add(arguments, "-cubin");
    } else if (build->ordinary) {
        g_strv_builder_add_many(arguments, "-o", "program", NULL);
    } else {
        g_strv_builder_add_many(arguments, "-cudart", build->measured ? "static" : "none",
                                "-cudadevrt", "none", "-nodlink", "-o", "program", "runtime.a",
                                "-lpthread", NULL);
        if (build->measured || build->entry)
            g_strv_builder_add_many(arguments, "-Xlinker",
                                    build->entry ? "--wrap=main" : TAP_WRAPPED, NULL);
    }
    for (const char *const *name = build->libraries; name && *name; name++)
        g_strv_builder_add_many(arguments, "-l", *name, NULL);
}

static bool is_submission(const struct build *build) {
    return build->entry && !build->is_trusted;
}

// Runs nvcc and returns its log. Fails if the machine is seen to be at fault.
static char *run_compiler(struct process *ended, const struct compilation *job, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (!stage_sources(builder, job, error) || !stage_includes(builder, job, error))
        return NULL;
    add_options(builder, job->build);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    const struct compiler_run run = {job->folder, (const char *const *)arguments,
                                     is_submission(job->build)};
    g_autofree char *log = toolchain_run(ended, job->toolchain, &run, error);
    if (!log || !check_disk_has_room(job->folder, error))
        return NULL;
    if (process_succeeded(ended))
        return g_steal_pointer(&log);
    log[strnlen(log, FAILED_LOG_READ_BYTES)] = '\0';
    return check_compiler_was_unhindered(ended, log, error) ? g_steal_pointer(&log) : NULL;
}

// Fails unless the confined compiler can build an empty program.
static bool check_compiler_works(const struct compilation *job, GError **error) {
    g_autofree char *folder = scratch_new_folder(error);
    if (!folder)
        return false;
    const char *name = job->build->entry->is_plain_c ? "empty.c" : "empty.cu";
    if (!write_privately(folder, name, "int main(void) { return 0; }\n", error))
        return false;
    g_autofree char *target = compile_target(job->build->capability);
    const char *const arguments[] = {name, "-gencode", target, "-cudart", "static", NULL};
    const struct compiler_run run = {folder, arguments, .confined = true};
    struct process ended;
    g_autofree char *log = toolchain_run(&ended, job->toolchain, &run, error);
    return log && (process_succeeded(&ended) ||
                   fail(error, "%s cannot compile even an empty program here:\n%s",
                        job->toolchain->nvcc, log));
}

// Removes the files whose names do not match the regex `kept`. nvcc leaves megabytes of
// preprocessed headers, which nothing reads.
static void tidy(const char *folder, const char *kept) {
    g_auto(GStrv) paths = folder_entries(folder, "");
    for (char **path = paths; *path; path++)
        if (!text_matches(kept, strrchr(*path, '/') + 1))
            remove(*path);
}

// Renames each cubin to unitN.cubin. nvcc adds the target to the name when it also builds host
// code.
static void name_cubins(const char *folder) {
    g_auto(GStrv) paths = folder_entries(folder, ".cubin");
    for (char **path = paths; *path; path++) {
        const int stem_length = (int)(strchr(strrchr(*path, '/'), '.') - *path);
        g_autofree char *plain = g_strdup_printf("%.*s.cubin", stem_length, *path);
        rename(*path, plain);
    }
}

// Runs nvcc and returns its last log. Runs it a second time if a kernel calls a function in another
// file, or if the first failure is unexplained.
static char *run_to_a_verdict(struct process *ended, struct compilation *job, GError **error) {
    g_autofree char *log = run_compiler(ended, job, error);
    if (!log)
        return NULL;
    if (job->build->sources[1] && strstr(log, "Unresolved extern function")) {
        // A kernel calls into another file. Join the files, instead of using nvcc's -rdc.
        job->as_one_unit = true;
    } else if (is_submission(job->build) && !process_succeeded(ended) &&
               !compiler_met_limit(ended, log) && !compiler_blames_source(log)) {
        // The log gives no reason. The source is blamed only if the compiler works, and fails on
        // this source twice.
        if (!check_compiler_works(job, error))
            return NULL;
    } else {
        return g_steal_pointer(&log);
    }
    tidy(job->folder, "^runtime\\.a$");
    return run_compiler(ended, job, error);
}

// Returns the name of the file that the student's own part of a task is compiled into.
static const char *students_code(const struct entry_point *entry) {
    if (entry->is_plain_c)
        return "host0.o";
    return entry->is_host_code ? "unit0.o" : "unit0.cubin";
}

bool compile(struct findings *findings, const char *folder, const struct build *build,
             const struct toolchain *toolchain, GError **error) {
    struct compilation job = {folder, build, .toolchain = toolchain};
    const bool needs_runtime = !build->kernels_only && !build->ordinary;
    if (needs_runtime && !stage_runtime(&job, error))
        return false;
    struct process ended;
    g_autofree char *log = run_to_a_verdict(&ended, &job, error);
    if (!log)
        return false;
    if (!process_succeeded(&ended)) {
        diagnose_build(findings, log, &ended, folder, build);
        return true;
    }
    name_cubins(folder);
    if (build->entry && !code_hash_write(folder, students_code(build->entry), error))
        return false;
    tidy(folder, "^(program|" CODE_HASH_FILE "|folder\\d+|unit\\d+\\.(ptx|cubin))$");
    return write_privately(folder, "nvcc.log", log, error);
}
