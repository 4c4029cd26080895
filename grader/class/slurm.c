#include "grader/class/slurm.h"

#include "common/failure.h"
#include "common/text.h"
#include "grader/output/terminal.h"
#include "grader/process/process.h"
#include "grader/toolchain/kit.h"
#include "grader/toolchain/outside_labs.h"
#include "grader/workspace/workspace.h"

enum { SBATCH_LIMIT_S = 300 };

static void append_word(GString *script, const char *word) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " %s", quoted);
}

// Writes a job script that runs `peaklab class`. No text from a student goes into the script: the
// job finds its work in class.json.
static bool write_script(const char *folder, const char *name, const char *const *flags,
                         const char *ending, GError **error) {
    g_autoptr(GString) script = g_string_new("#!/bin/sh\nexec env");
    g_autofree char *kit = g_strconcat("PEAKLAB_KIT=", kit_root(), NULL);
    g_autofree char *labs = g_strconcat("PEAKLAB_LABS=", outside_labs_usual_folder(), NULL);
    const char *const start[] = {kit, labs, peaklab_program(), "class", "--out", folder};
    for (size_t i = 0; i < G_N_ELEMENTS(start); i++)
        append_word(script, start[i]);
    for (; *flags; flags++)
        append_word(script, *flags);
    g_string_append_printf(script, " %s\n", ending);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return write_safely(path, script->str, script->len, error);
}

// Submits a script and returns the job's number. The instructor's options (`theirs`) come after
// `ours`, and so override them.
static char *sbatch(const char *folder, const char *const *ours, const char *const *theirs,
                    const char *script, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sbatch", "--parsable", NULL);
    g_strv_builder_addv(builder, (const char **)ours);
    g_strv_builder_addv(builder, (const char **)theirs);
    g_strv_builder_add(builder, script);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    const struct process_options options = {(const char *const *)argv, .folder = folder};
    struct process ended;
    g_autofree char *output = process_run(&ended, &options, SBATCH_LIMIT_S, error);
    if (!output)
        return NULL;
    g_auto(GStrv) parts =
        g_regex_split_simple("^(\\d+)(?:;.*)?$", output, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    if (process_succeeded(&ended) && parts[0] && parts[1])
        return g_strdup(parts[1]);
    fail(error, "sbatch did not take %s: %s", script, g_strstrip(output));
    return NULL;
}

// Submits both jobs. The merge job runs even if tasks fail, and lists what they left ungraded.
bool slurm_submit(const char *folder, const struct slurm_plan *plan, GError **error) {
    for (const char *const *option = plan->sbatch_options; *option; option++)
        if (g_regex_match_simple("^(-[adD]|--(array|dependency|chdir|wrap)\\b)", *option,
                                 G_REGEX_RAW, 0))
            return fail(error, "peaklab sets sbatch's %s itself. --slurm gives the number of tasks",
                        *option);
    g_autofree char *part = g_strdup_printf("--part \"$SLURM_ARRAY_TASK_ID/%u\"", plan->task_count);
    g_autofree char *range = g_strdup_printf("--array=1-%u", plan->task_count);
    if (!write_script(folder, "slurm/task.sh", plan->task_flags, part, error) ||
        !write_script(folder, "slurm/merge.sh", plan->merge_flags, "--merge", error))
        return false;
    g_autofree char *array = sbatch(
        folder, (const char *[]){"--job-name=peaklab", "--output=slurm/%A-%a.log", range, NULL},
        plan->sbatch_options, "slurm/task.sh", error);
    if (!array)
        return false;
    g_autofree char *after = g_strconcat("--dependency=afterany:", array, NULL);
    g_autofree char *merge = sbatch(
        folder,
        (const char *[]){"--job-name=peaklab-merge", "--output=slurm/%j-merge.log", after, NULL},
        plan->sbatch_options, "slurm/merge.sh", error);
    if (!merge) {
        g_prefix_error(error,
                       "job %s will grade, but you will have to run --merge after it: ", array);
        return false;
    }
    print_wrapped(
        stdout, 0,
        "Submitted job %s, an array of %u task%s, and job %s, which merges their results. "
        "Its report will be in %s/slurm/%s-merge.log.",
        array, plan->task_count, text_plural(plan->task_count), merge, folder, merge);
    return true;
}
