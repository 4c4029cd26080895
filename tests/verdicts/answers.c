#include "tests/verdicts/answers.h"

#include "common/text.h"
#include "grader/process/scratch.h"
#include "grader/toolchain/kit.h"

// Returns the source behind a #define for each NAME=VALUE in its first line "// variant: ...".
static const char *first_variant(const char *source) {
    g_auto(GStrv) variant = text_match_groups("(?m)^// variant:(.+)$", source);
    g_autofree char *macros =
        text_replace(" +(\\w+)=(\\S+)", variant ? variant[1] : "", "#define \\1 \\2\n");
    return text_keep_format("%s%s", macros, source);
}

static bool add_file(GArray *answers, const struct task *task, const char *path, GError **error) {
    g_autofree char *source = text_read(path, error);
    if (!source)
        return false;
    const struct answer answer = {task, text_keep(kit_relative(path)), first_variant(source)};
    g_array_append_val(answers, answer);
    return true;
}

static bool add_solutions_of(GArray *answers, const struct task *task, GError **error) {
    g_autofree char *reference = g_build_filename(task->lab->solution_folder, task->file, NULL);
    g_autofree char *home = g_build_filename(task->lab->solution_folder, "alternatives", NULL);
    g_auto(GStrv) folders = folder_entries(home, "");
    bool ok = add_file(answers, task, reference, error);
    for (char **folder = folders; ok && *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, task->file, NULL);
        ok = !g_file_test(path, G_FILE_TEST_EXISTS) || add_file(answers, task, path, error);
    }
    return ok;
}

static bool add_test_answers_of(GArray *answers, const struct task *task, GError **error) {
    static const char *const homes[] = {"tests/prediction/tuned_on", "tests/prediction/set_aside",
                                        "tests/answers"};
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++) {
        g_autofree char *folder =
            g_build_filename(kit_root(), homes[i], task->lab->name, task->name, NULL);
        g_auto(GStrv) paths = folder_entries(folder, ".cu");
        for (char **path = paths; *path; path++)
            if (!add_file(answers, task, *path, error))
                return false;
    }
    return true;
}

static bool add_for_each_task(GArray *answers, const GPtrArray *labs,
                              bool (*add)(GArray *, const struct task *, GError **),
                              GError **error) {
    for (guint i = 0; i < labs->len; i++) {
        const struct lab *lab = labs->pdata[i];
        for (size_t t = 0; t < lab->task_count; t++)
            if (!add(answers, &lab->tasks[t], error))
                return false;
    }
    return true;
}

bool add_solutions(GArray *answers, const GPtrArray *labs, GError **error) {
    return add_for_each_task(answers, labs, add_solutions_of, error);
}

bool add_test_answers(GArray *answers, const GPtrArray *labs, GError **error) {
    return add_for_each_task(answers, labs, add_test_answers_of, error);
}

bool submit_source(struct submission *out, const struct task *task, const char *source,
                   const struct grader *grader, GError **error) {
    if (!task->entry.stub && !lab_load_spec((struct lab *)task->lab, grader->toolchain, error))
        return false;
    g_autofree char *folder = scratch_new_folder(error);
    if (!folder || !write_privately(folder, task->file, source, error))
        return false;
    *out = (struct submission){task, .path = (char *)text_keep_format("%s/%s", folder, task->file)};
    return true;
}

struct task task_without_speed(const struct task *task) {
    struct task copy = *task;
    copy.rubric.efficient_points = 0;
    copy.rubric.fast_points = 0;
    return copy;
}

bool is_chosen_by(const char *name, char *const *words) {
    for (char *const *word = words; word && *word; word++)
        if (strstr(name, *word))
            return true;
    return !words || !*words;
}

const char *first_finding_of(const struct task_result *result) {
    return result->findings.count > 0 ? finding_name(result->findings.items[0].code) : "";
}
