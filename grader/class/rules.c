// Keeps a class under one set of rules: one version of each lab, and one version of the marking
// code. If an upgrade or an edit changes either, the marks stay and nothing is graded until
// `--regrade all`.
#include "grader/class/last_marks.h"

#include "common/failure.h"
#include "common/text.h"
#include "grader/grading/result/score.h"
#include "grader/output/json.h"
#include "grader/toolchain/kit.h"

static void hash_file(GString *text, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *content = text_read(path, NULL);
    g_string_append_printf(text, "\n%s\n%s", name, content ? content : "");
}

// Appends the lab's spec.c, and the headers in labs/ that it includes, to the text to be hashed.
// peaklab's own headers are left out, because MARKING_RULE covers changes to them.
static void hash_spec(GString *text, const struct lab *lab) {
    g_autofree char *labs = g_path_get_dirname(lab->folder);
    g_autoptr(GPtrArray) paths = lab_spec_sources(lab->name);
    hash_file(text, lab->folder, "spec.c");
    for (guint i = 1; i < paths->len; i++) {
        const char *header = path_within_labs(paths->pdata[i], lab->name);
        if (header)
            hash_file(text, labs, header);
    }
}

// Returns a hash of everything that the task's findings depend on. Points and tolerances are left
// out, as they only decide what findings are worth.
static char *hash_task(const struct task *task, uint64_t seed, const char *card) {
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%" G_GUINT64_FORMAT " %d", seed, task->architecture.capability);
    for (size_t i = 0; i < task->rubric.target_count; i++)
        g_string_append_printf(text, " %s %g", metric_name(task->rubric.targets[i].metric),
                               task->rubric.targets[i].slack);
    if (task->rubric.predicted_floor > 0) {
        g_string_append_printf(text, " %s", card);
        hash_file(text, kit_root(), "common/timings.ini");
    }
    hash_spec(text, task->lab);
    hash_file(text, task->lab->solution_folder, task->file);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

void rules_hash_tasks(struct class *class) {
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        for (struct task *task = lab->tasks; task < lab->tasks + lab->task_count; task++)
            g_hash_table_insert(
                class->task_hashes, task,
                hash_task(task, class->file->seed, class->course->marking_card.name));
    }
}

char *rules_of_lab(const struct lab *lab) {
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%d", MARKING_RULE);
    struct lab *plain = lab_open(lab->name, NULL); // with the lab's points, not the course's
    for (size_t t = 0; plain && t < plain->task_count; t++) {
        const struct task *task = &plain->tasks[t];
        const struct rubric *rubric = &task->rubric;
        g_autofree char *hash = hash_task(task, 0, "");
        g_string_append_printf(text, " %s %s %g %g %g %g %g", task->name, hash,
                               rubric->correct_points, rubric->efficient_points,
                               rubric->fast_points, rubric->tolerance, rubric->floor_ratio);
        if (rubric->predicted_floor > 0)
            g_string_append_printf(text, " %g", rubric->predicted_floor);
    }
    g_clear_pointer(&plain, lab_free);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

const char *rules_of_course(const struct course *course, const struct lab *lab) {
    const struct terms *terms = course_terms(course, lab);
    return text_keep_format("speed %d, bonus %g, weight %g, tolerance %g, floor %g, libraries %d",
                            terms->speed, terms->bonus_percent, terms->weight, terms->tolerance,
                            terms->floor_ratio, terms->allows_libraries);
}

static const char *find_changed_labs(const struct class *class) {
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (guint i = 0; i < class->course->labs->len; i++) {
        struct lab *lab = class->course->labs->pdata[i];
        const json_t *last = last_marks_of_lab(class->last_marks, lab);
        g_autofree char *rules = last ? rules_of_lab(lab) : NULL;
        if (last && strcmp(rules, field_text(last, "rules")) != 0)
            g_ptr_array_add(changed, lab);
    }
    g_autofree char *names = labs_joined(changed);
    return changed->len > 0 ? text_keep(names) : NULL;
}

// Rebuilds a task from its entry in marks.json. The lab may have gained or lost tasks since then. A
// task that the lab still has keeps its current kind and unit.
static struct task task_as_it_was(const struct lab *lab, const json_t *last) {
    struct task task = {lab, g_strdup(field_text(last, "task")), g_strdup(field_text(last, "file")),
                        .kind = TASK_KERNEL};
    for (size_t t = 0; t < lab->task_count; t++)
        if (strcmp(lab->tasks[t].name, task.name) == 0) {
            task.kind = lab->tasks[t].kind;
            task.rubric = lab->tasks[t].rubric;
        }
    task.rubric.correct_points = field_number(last, "correct");
    task.rubric.efficient_points = field_number(last, "efficient");
    task.rubric.fast_points = field_number(last, "fast");
    return task;
}

static void restore_tasks(struct lab *lab, const json_t *last_tasks) {
    const size_t count = json_array_size(last_tasks);
    struct task *tasks = g_new(struct task, count);
    for (size_t t = 0; t < count; t++)
        tasks[t] = task_as_it_was(lab, json_array_get(last_tasks, t));
    lab_replace_tasks(lab, tasks, count);
}

bool rules_apply(struct class *class, GError **error) {
    class->changed_labs = find_changed_labs(class);
    for (guint i = 0; class->changed_labs && i < class->course->labs->len; i++) {
        struct lab *lab = class->course->labs->pdata[i];
        const json_t *last = last_marks_of_lab(class->last_marks, lab);
        if (last && strcmp(rules_of_course(class->course, lab), field_text(last, "terms")) != 0)
            return fail(error,
                        "the course file gives %s other points than it had, and the rules for %s "
                        "have changed since this class was marked. Undo the change to keep the "
                        "marks, or give --regrade all",
                        lab->name, class->changed_labs);
        if (last)
            restore_tasks(lab, json_object_get(last, "tasks"));
    }
    return true;
}
