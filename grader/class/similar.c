#include "grader/class/similar.h"

#include "common/text.h"
#include "grader/class/near_copies.h"
#include "grader/handin/expected_files.h"

static void same_code_free(struct same_code *code) {
    g_array_unref(code->authors);
    g_free(code);
}

struct similarity similarity_start(void) {
    return (struct similarity){g_ptr_array_new_with_free_func((GDestroyNotify)same_code_free),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               g_array_new(false, false, sizeof(struct resemblance)), NULL};
}

void similarity_clear(struct similarity *similarity) {
    g_ptr_array_unref(similarity->codes);
    g_hash_table_unref(similarity->by_source);
    g_array_unref(similarity->resemblances);
}

// Returns the source_hash of a file. An unreadable file is hashed as an empty one.
static char *hash_source_in(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = text_read(path, NULL);
    return source_hash(text ? text : "");
}

static struct same_code *find_code(struct similarity *similarity, const struct task *task,
                                   const char *code_hash) {
    for (guint i = 0; *code_hash && i < similarity->codes->len; i++) {
        struct same_code *code = similarity->codes->pdata[i];
        if (code->task == task && strcmp(code->code_hash, code_hash) == 0)
            return code;
    }
    const struct same_code code = {task, text_keep(code_hash),
                                   .authors = g_array_new(false, false, sizeof(struct author))};
    g_ptr_array_add(similarity->codes, g_memdup2(&code, sizeof code));
    return similarity->codes->pdata[similarity->codes->len - 1];
}

// Adds the student to the authors of the code in their file for one task. Source text is compared
// as well as compiled code, since a file may not compile, or its stored grade may have no code
// hash.
static void add_file(struct similarity *similarity, const struct class *class,
                     const struct task *task, const struct mark *mark, size_t index) {
    const struct counted_file *file = &mark->files[index];
    if (!file->delivery || file->delivery->state < DELIVERY_WORK || file->likeness == LIKE_STARTER)
        return;
    g_autofree char *source = hash_source_in(class->folder, file->delivery->stored);
    g_autofree char *starter = hash_source_in(task->lab->folder, task->file);
    g_autofree char *reference = hash_source_in(task->lab->solution_folder, task->file);
    g_autofree char *empty = source_hash("");
    if (strcmp(source, starter) == 0 || strcmp(source, empty) == 0)
        return;
    char *key = g_strjoin("/", task->lab->name, task->name, source, NULL);
    struct same_code *code = g_hash_table_lookup(similarity->by_source, key);
    if (!code)
        code = find_code(similarity, task, mark->results[index].code_hash);
    g_hash_table_insert(similarity->by_source, key, code);
    code->is_reference |= file->likeness == LIKE_REFERENCE || strcmp(source, reference) == 0;
    g_array_append_vals(code->authors, &(struct author){mark->student, file->delivery->stored}, 1);
}

void similarity_add(struct similarity *similarity, const struct class *class,
                    const struct mark *mark) {
    for (guint i = 0; i < class->tasks->len; i++)
        add_file(similarity, class, class->tasks->pdata[i], mark, i);
}

// Returns whether some author of `a` and a different author of `b` are not partners. Partners in a
// group are expected to have the same files.
static bool has_strangers(const struct same_code *a, const struct same_code *b) {
    for (guint i = 0; i < a->authors->len; i++)
        for (guint j = 0; j < b->authors->len; j++) {
            const struct student *first = g_array_index(a->authors, struct author, i).student;
            const struct student *second = g_array_index(b->authors, struct author, j).student;
            if (first != second && !students_are_partners(first, second))
                return true;
        }
    return false;
}

// Adds the near copies for one task. copydetect gets only one file from each set of identical code,
// so that it has less to compare.
static void add_near_copies(struct similarity *similarity, const struct class *class,
                            const struct task *task, GError **error) {
    g_autoptr(GPtrArray) codes = g_ptr_array_new(), paths = g_ptr_array_new();
    for (guint i = 0; i < similarity->codes->len; i++) {
        struct same_code *code = similarity->codes->pdata[i];
        if (code->task != task)
            continue;
        g_ptr_array_add(codes, code);
        g_ptr_array_add(paths, (void *)class_path(
                                   class, g_array_index(code->authors, struct author, 0).stored));
    }
    g_autofree char *starter = g_build_filename(task->lab->folder, task->file, NULL);
    g_autoptr(GArray) copies = near_copies_find(paths, starter, error);
    for (guint i = 0; copies && i < copies->len; i++) {
        const struct near_copy *copy = &g_array_index(copies, struct near_copy, i);
        const struct resemblance found = {codes->pdata[copy->a], codes->pdata[copy->b],
                                          MIN(copy->share, 0.99)};
        if (has_strangers(found.a, found.b))
            g_array_append_val(similarity->resemblances, found);
    }
}

static int most_alike_first(const void *a, const void *b) {
    const struct resemblance *first = a, *second = b;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    return (int)(first->a->authors->len + first->b->authors->len) -
           (int)(second->a->authors->len + second->b->authors->len);
}

void similarity_finish(struct similarity *similarity, const struct class *class) {
    for (guint i = 0; i < similarity->codes->len; i++) {
        const struct same_code *code = similarity->codes->pdata[i];
        if (code->is_reference || has_strangers(code, code))
            g_array_append_vals(similarity->resemblances, &(struct resemblance){code, code, 1}, 1);
    }
    g_autoptr(GError) error = NULL;
    for (guint i = 0; !error && i < class->tasks->len; i++)
        add_near_copies(similarity, class, class->tasks->pdata[i], &error);
    if (error)
        similarity->tool_trouble =
            text_keep_format("Near copies are not listed: %s.", error->message);
    g_array_sort(similarity->resemblances, most_alike_first);
}
