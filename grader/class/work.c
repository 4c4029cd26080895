#include "grader/class/work.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/class/store.h"
#include "grader/class/stored_grade.h"
#include "grader/grading/stages/stages.h"
#include "grader/output/terminal.h"
#include "grader/process/isolate.h"
#include "grader/process/progress.h"
#include "grader/process/scratch.h"

// A stored file, and the task that it is graded for.
struct task_file {
    const struct task *task;
    const char *stored;
};

struct work_list {
    const struct class *class;
    const GArray *graders;
    const GArray *items;
    gint64 start_us;
    struct tally *tally;
};

// Returns an array of struct task_file, without duplicates, for the uploads of the student `only`,
// or of all students if `only` is NULL.
static GArray *task_files(const struct class *class, const struct student *only) {
    GArray *all = g_array_new(false, false, sizeof(struct task_file));
    for (guint t = 0; t < class->tasks->len; t++) {
        const struct task *task = class->tasks->pdata[t];
        g_autoptr(GPtrArray) files = class_files_for(class, task, only);
        for (guint i = 0; i < files->len; i++)
            g_array_append_vals(all, &(struct task_file){task, files->pdata[i]}, 1);
    }
    return all;
}

static bool remove_stored_grades(const struct class *class, const struct student *student,
                                 GError **error) {
    g_autoptr(GArray) files = task_files(class, student);
    for (guint i = 0; i < files->len; i++) {
        const struct task_file *file = &g_array_index(files, struct task_file, i);
        const char *path = class_path(class, stored_grade_name(class, file->task, file->stored));
        if (unlink(path) != 0 && errno != ENOENT)
            return fail(error, "cannot remove %s: %s", path, g_strerror(errno));
    }
    return true;
}

bool work_forget(struct class *class, const char *const *ids, GError **error) {
    for (const char *const *id = ids; *id; id++)
        if (!student_named(class->students, *id) && strcmp(*id, "all") != 0)
            return fail(error, "--regrade: no student has the id \"%s\"", *id);
    if (g_strv_contains(ids, "all")) {
        // Switch to the kit's current rules, and forget the scores under the old ones.
        class->file->allows_libraries = false;
        json_object_clear(json_object_get(class->last_marks, "labs"));
        return remove_stored_grades(class, NULL, error) && class_save(class, error);
    }
    if (*ids && class->changed_labs)
        return fail(error,
                    "the rules for %s have changed since this class was marked, so only --regrade "
                    "all can grade again",
                    class->changed_labs);
    for (; *ids; ids++)
        if (!remove_stored_grades(class, student_named(class->students, *ids), error))
            return false;
    return true;
}

static bool would_time(const struct grader *grader, const struct task *task) {
    return grader->conditions.on_gpu && (task->rubric.fast_points > 0 || task->kind == TASK_TIMER);
}

static bool is_settled(const struct class *class, const struct grader *grader,
                       const struct task_file *item) {
    g_autofree struct stored_grade *grade = g_new(struct stored_grade, 1);
    return stored_grade_read(grade, class, item->task, item->stored) && !grade->result.failure[0] &&
           !(grade->result.score.total.pending > 0 && would_time(grader, item->task));
}

static struct grader grader_for(const struct gpu_grader *member, const struct course *course,
                                const struct task *task) {
    struct grader grader = *member->grader;
    grader.course_card = course->marking_card;
    if (!would_time(&grader, task)) {
        grader.conditions.on_gpu = false;
        text_copy(grader.conditions.card, sizeof grader.conditions.card, grader.default_card.name);
    }
    if (member->device)
        g_setenv(GPU_VARIABLE, member->device, true);
    return grader;
}

static enum likeness likeness_of(const struct task_result *result, const struct task *task,
                                 const struct toolchain *toolchain) {
    if (!result->code_hash[0])
        return LIKE_NEITHER;
    g_autofree char *starter = starter_folder(task, result->capability, toolchain, NULL);
    if (starter && code_hash_is(starter, result->code_hash))
        return LIKE_STARTER;
    g_autofree char *reference = reference_folder(task, result->capability, toolchain, NULL);
    return reference && code_hash_is(reference, result->code_hash) ? LIKE_REFERENCE : LIKE_NEITHER;
}

// Grades one file in a worker process. The worker writes the stored grade itself, so that no result
// waits in memory for earlier files to finish.
static bool grade_item(G_GNUC_UNUSED void *nothing, size_t index, const void *context,
                       GError **error) {
    const struct work_list *list = context;
    const struct task_file *item = &g_array_index(list->items, struct task_file, index);
    const struct grader grader =
        grader_for(&g_array_index(list->graders, struct gpu_grader, index % list->graders->len),
                   list->class->course, item->task);
    // Discard stderr: only the parent process shows progress.
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    g_autofree char *folder = scratch_new_folder(error);
    if (!folder)
        return false;
    scratch_narrow(folder);
    const char *source = class_path(list->class, item->stored);
    g_autofree char *text = store_read_text(list->class, item->stored, error);
    if (!text)
        return false;
    g_autofree struct task_result *result =
        grade_all(&grader, &(struct submission){item->task, .path = (char *)source}, 1);
    g_autofree struct stored_grade *grade = g_new0(struct stored_grade, 1);
    grade->likeness = likeness_of(result, item->task, grader.toolchain);
    remove_tree(folder);
    grade->result = *result;
    grade->conditions = grader.conditions;
    grade->conditions.on_gpu &= result->gpu_s > 0 || result->speed.state != SPEED_NOT_TAKEN;
    return stored_grade_write(grade, list->class, item->task, item->stored, error) &&
           (!result->failure[0] || fail(error, "%s", result->failure));
}

static void item_done(G_GNUC_UNUSED void *nothing, size_t index, const void *context,
                      const char *failure) {
    const struct work_list *list = context;
    if (failure)
        list->tally->failed++;
    else
        list->tally->graded++;
    if (failure && list->tally->failed == 1) {
        progress_clear();
        print_styled(stderr, STYLE_WARNING, "peaklab: %s could not be graded: %s\n",
                     g_array_index(list->items, struct task_file, index).stored, failure);
    }
}

static void show_progress(size_t ended, const void *context) {
    const struct work_list *list = context;
    const double elapsed_s = (double)(g_get_monotonic_time() - list->start_us) / G_USEC_PER_SEC;
    progress_show("Graded %zu of %u%s", ended, list->items->len,
                  progress_estimate(elapsed_s, ended, list->items->len, usable_processors()).text);
}

struct tally work_through(const struct class *class, const GArray *graders, struct part part) {
    const struct grader *grader = g_array_index(graders, struct gpu_grader, 0).grader;
    g_autoptr(GArray) all = task_files(class, NULL);
    g_autoptr(GArray) open_items = g_array_new(false, false, sizeof(struct task_file));
    struct tally tally = {0};
    for (guint i = part.index; i < all->len; i += part.count) {
        const struct task_file *item = &g_array_index(all, struct task_file, i);
        if (is_settled(class, grader, item))
            tally.kept++;
        else
            g_array_append_val(open_items, *item);
    }
    const struct work_list list = {class, graders, open_items, g_get_monotonic_time(), &tally};
    char nothing = 0;
    progress_show("Grading %u file%s", open_items->len, text_plural(open_items->len));
    isolate_each(&(struct jobs){open_items->len, usable_processors(), &nothing, 0, &list,
                                grade_item, item_done, show_progress});
    progress_clear();
    return tally;
}
