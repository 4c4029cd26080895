#include "grader/class/work.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/class/record.h"
#include "grader/process/isolate.h"
#include "grader/process/progress.h"
#include "grader/process/scratch.h"
#include "grader/reports/terminal.h"

struct item {
    const struct task *task;
    const char *stored;
};

struct work_list {
    const struct class *class;
    const GArray *crew;
    const GArray *items;
    gint64 start_us;
    struct tally *tally;
};

// Each different file once. With a NULL student, everyone's.
static GArray *items_of(const struct class *class, const struct student *only) {
    GArray *items = g_array_new(false, false, sizeof(struct item));
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        for (const struct task *task = lab->tasks; task < lab->tasks + lab->task_count; task++) {
            g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
            for (guint s = 0; s < class->roster->students->len; s++) {
                const struct student *student = class->roster->students->pdata[s];
                const struct delivery *delivery = student_delivery(student, lab->name, task->file);
                if ((!only || student == only) && delivery && *delivery->stored &&
                    g_hash_table_add(seen, delivery->stored))
                    g_array_append_vals(items, &(struct item){task, delivery->stored}, 1);
            }
        }
    }
    return items;
}

bool work_forget(const struct class *class, const char *const *ids, GError **error) {
    for (const char *const *id = ids; *id; id++)
        if (!roster_find(class->roster, *id) && strcmp(*id, "all") != 0)
            return fail(error, "--regrade: no student has the id \"%s\"", *id);
    for (; *ids; ids++) {
        g_autoptr(GArray) items = items_of(class, roster_find(class->roster, *ids));
        for (guint i = 0; i < items->len; i++) {
            const struct item *item = &g_array_index(items, struct item, i);
            g_autofree char *path = class_record_path(class, item->task, item->stored);
            unlink(path);
        }
    }
    return true;
}

static bool would_time(const struct grader *grader, const struct task *task) {
    return grader->conditions.on_gpu && (task->rubric.fast_points > 0 || task->kind == TASK_TIMER);
}

static bool is_settled(const struct class *class, const struct grader *grader,
                       const struct item *item) {
    g_autofree struct record *record = g_new(struct record, 1);
    return record_read(record, class, item->task, item->stored) && !record->result.failure[0] &&
           !(record->result.score.total.pending > 0 && would_time(grader, item->task));
}

static struct grader grader_for(const struct crew_member *member, const struct task *task) {
    struct grader grader = *member->grader;
    if (!would_time(&grader, task)) {
        grader.conditions.on_gpu = false;
        text_copy(grader.conditions.card, sizeof grader.conditions.card, grader.default_card.name);
    }
    if (member->device)
        g_setenv(GPU_VARIABLE, member->device, true);
    return grader;
}

// The worker keeps its own result, so that none waits in memory for those before it.
static bool grade_item(G_GNUC_UNUSED void *nothing, size_t index, const void *context,
                       GError **error) {
    const struct work_list *list = context;
    const struct item *item = &g_array_index(list->items, struct item, index);
    const struct grader grader = grader_for(
        &g_array_index(list->crew, struct crew_member, index % list->crew->len), item->task);
    // Progress is the parent's to show.
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    g_autofree char *folder = scratch_new_folder(error);
    if (!folder)
        return false;
    scratch_narrow(folder);
    g_autofree char *source = class_path(list->class, "%s", item->stored);
    if (!g_file_test(source, G_FILE_TEST_IS_REGULAR))
        return fail(error, "it is gone. Name the download again");
    g_autofree struct task_result *result =
        grade_all(&grader, &(struct submission){item->task, source}, 1);
    remove_tree(folder);
    g_autofree struct record *record = g_new(struct record, 1);
    record->result = *result;
    record->conditions = grader.conditions;
    record->conditions.on_gpu &= result->gpu_s > 0 || result->speed.state != SPEED_NOT_TAKEN;
    g_autofree char *path = class_record_path(list->class, item->task, item->stored);
    return record_write(record, path, error) &&
           (!result->failure[0] || fail(error, "%s", result->failure));
}

static void item_done(G_GNUC_UNUSED void *nothing, size_t index, const void *context,
                      const char *failure) {
    const struct work_list *list = context;
    *(failure ? &list->tally->failed : &list->tally->graded) += 1;
    if (failure && list->tally->failed == 1) {
        progress_clear();
        print_styled(stderr, STYLE_WARNING, "peaklab: %s could not be graded: %s\n",
                     g_array_index(list->items, struct item, index).stored, failure);
    }
}

static void show_progress(size_t ended, const void *context) {
    const struct work_list *list = context;
    const double elapsed_s = (double)(g_get_monotonic_time() - list->start_us) / G_USEC_PER_SEC;
    progress_show("Graded %zu of %u%s", ended, list->items->len,
                  progress_estimate(elapsed_s, ended, list->items->len, usable_processors()).text);
}

struct tally work_through(const struct class *class, const GArray *crew, struct part part) {
    const struct grader *grader = g_array_index(crew, struct crew_member, 0).grader;
    g_autoptr(GArray) all = items_of(class, NULL);
    g_autoptr(GArray) open_items = g_array_new(false, false, sizeof(struct item));
    struct tally tally = {0};
    for (guint i = part.index; i < all->len; i += part.count) {
        const struct item *item = &g_array_index(all, struct item, i);
        if (is_settled(class, grader, item))
            tally.kept++;
        else
            g_array_append_val(open_items, *item);
    }
    const struct work_list list = {class, crew, open_items, g_get_monotonic_time(), &tally};
    char nothing = 0;
    progress_show("Grading %u file%s", open_items->len, text_plural(open_items->len));
    isolate_each(&(struct jobs){open_items->len, usable_processors(), &nothing, 0, &list,
                                grade_item, item_done, show_progress});
    progress_clear();
    return tally;
}
