#include "grader/class/class.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/files.h"
#include "common/text.h"
#include "grader/class/intake.h"
#include "grader/class/timing_card.h"
#include "grader/toolchain/kit.h"
#include "grader/toolchain/kit_program.h"

#define ROSTER_FILE "class.json"

char *class_path(const struct class *class, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *relative = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_build_filename(class->folder, relative, NULL);
}

bool class_write(const struct class *class, const char *name, const char *text, GError **error) {
    g_autofree char *path = class_path(class, "%s", name), *there = NULL;
    return (g_file_get_contents(path, &there, NULL, NULL) && strcmp(there, text) == 0) ||
           write_safely(path, text, strlen(text), error);
}

static bool has_file(const struct class *class, const char *name) {
    g_autofree char *path = class_path(class, "%s", name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool check_unused(const struct class *class, GError **error) {
    static const char *const written[] = {"grades.csv",   "gradebook.csv", "problems.csv",
                                          "feedback",     "results",       "answers",
                                          "summary.html", "summary.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(written); i++)
        if (has_file(class, written[i]))
            return fail(error, "%s has a %s that peaklab did not write. Choose another --out",
                        class->folder, written[i]);
    return true;
}

// This kind of lock works over NFS, and is not inherited, so it goes the moment that we do. Some
// clusters' file systems have no locks at all.
static bool lock_folder(struct class *class, bool is_shared, GError **error) {
    g_autofree char *path = class_path(class, ".lock");
    if (g_mkdir_with_parents(class->folder, 0700) != 0 ||
        (class->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
        return fail(error, "cannot write in %s: %s", class->folder, g_strerror(errno));
    const struct flock whole = {.l_type = is_shared ? F_RDLCK : F_WRLCK};
    return fcntl(class->lock, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES) ||
           fail(error, "another `peaklab class` is at work in %s", class->folder);
}

// What the request leaves open stays as it was last time.
static struct roster *new_roster(const struct class_request *request, const struct roster *last) {
    struct roster *roster = roster_new();
    roster->course_path = g_strdup(last ? last->course_path : "");
    roster->labs = *request->labs || request->course_path || !last
                       ? g_strjoinv(",", (char **)request->labs)
                       : g_strdup(last->labs);
    roster->seed = last ? last->seed : ((uint64_t)g_random_int() << 31 ^ g_random_int());
    return roster;
}

static bool find_course_file(struct roster *roster, const struct class_request *request,
                             GError **error) {
    if (request->course_path) {
        g_free(roster->course_path);
        roster->course_path = g_canonicalize_filename(request->course_path, NULL);
        return true;
    }
    return !*roster->course_path || g_file_test(roster->course_path, G_FILE_TEST_EXISTS) ||
           fail(error, "the course file of %s was %s, which is gone. Name it with --course",
                request->folder, roster->course_path);
}

static bool open_course(struct class *class, GError **error) {
    const struct roster *roster = class->roster;
    g_clear_pointer(&class->course, course_free);
    class->course = course_open(*roster->course_path ? roster->course_path : NULL,
                                (const char *[]){*roster->labs ? roster->labs : NULL, NULL}, error);
    return class->course != NULL;
}

static bool read_adjustments(struct class *class, GError **error) {
    g_autofree char *path = class_path(class, "adjustments.csv");
    return (class->adjustments = adjustments_read(path, class->course->labs, error)) != NULL;
}

static bool take_download(struct class *class, const char *path, GError **error) {
    struct download *download = download_open(path, class->folder, error);
    if (!download)
        return false;
    bool ok = true;
    if (class->course->labs->len == 0) {
        g_free(class->roster->labs);
        ok = (class->roster->labs = intake_find_labs(download, error)) && open_course(class, error);
    }
    ok = ok && read_adjustments(class, error) && intake(class, download, error);
    download_free(download);
    return ok;
}

static void remove_file(const struct class *class, const char *folder,
                        const struct student *student, const char *suffix) {
    g_autofree char *name = student_file_name(student, suffix);
    g_autofree char *path = class_path(class, "%s/%s", folder, name);
    unlink(path);
}

// Their files and grades stay in the store, and count again if they come back.
static void drop_leavers(struct class *class, const struct roster *last) {
    for (guint i = 0; last && i < last->students->len; i++) {
        const struct student *student = last->students->pdata[i];
        const struct student *now = roster_find(class->roster, student->id);
        if (now && strcmp(now->id, student->id) == 0)
            continue;
        remove_file(class, "feedback", student, ".txt");
        remove_file(class, "results", student, ".json");
        g_ptr_array_add(
            class->roster->strays,
            g_strdup_printf("%s was in the last download, and is not in this one.", student->id));
    }
}

static bool open_roster(struct class *class, const struct class_request *request, GError **error) {
    g_autofree char *path = class_path(class, ROSTER_FILE);
    struct roster *last = NULL;
    if ((!request->download || has_file(class, ROSTER_FILE)) && !(last = roster_read(path, error)))
        return false;
    class->roster = request->download ? new_roster(request, last) : g_steal_pointer(&last);
    const bool ok = find_course_file(class->roster, request, error) && open_course(class, error) &&
                    (request->download ? take_download(class, request->download, error)
                                       : read_adjustments(class, error));
    if (ok)
        drop_leavers(class, last);
    g_clear_pointer(&last, roster_free);
    return ok;
}

static bool save(const struct class *class, GError **error) {
    g_autofree char *roster = class_path(class, ROSTER_FILE);
    g_autofree char *adjustments = class_path(class, "adjustments.csv");
    return roster_write(class->roster, roster, error) &&
           (g_file_test(adjustments, G_FILE_TEST_EXISTS) ||
            write_safely(adjustments, ADJUSTMENTS_HEADER, strlen(ADJUSTMENTS_HEADER), error));
}

static void hash_file(GString *text, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *content = text_read(path, NULL);
    g_string_append_printf(text, "\n%s\n%s", name, content ? content : "");
}

// The lab's own headers count. Those of peaklab do not, so that a new release regrades nothing.
static void hash_spec(GString *text, const struct lab *lab) {
    g_autofree char *relative = g_build_filename("labs", lab->name, "spec.c", NULL);
    g_autofree char *labs = kit_path("labs/");
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    kit_add_with_headers(paths, relative);
    hash_file(text, lab->folder, "spec.c");
    for (guint i = 1; i < paths->len; i++)
        if (g_str_has_prefix(paths->pdata[i], labs))
            hash_file(text, labs, (const char *)paths->pdata[i] + strlen(labs));
}

// All that a finding depends on. Points and tolerances only decide what findings are worth.
static char *hash_task(const struct task *task, uint64_t seed) {
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%" G_GUINT64_FORMAT " %d", seed, task->capability);
    for (size_t i = 0; i < task->rubric.target_count; i++)
        g_string_append_printf(text, " %s %g", measure_name(task->rubric.targets[i].measure),
                               task->rubric.targets[i].slack);
    hash_spec(text, task->lab);
    hash_file(text, task->lab->solution_folder, task->file);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

static void hash_tasks(struct class *class) {
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        for (struct task *task = lab->tasks; task < lab->tasks + lab->task_count; task++)
            g_hash_table_insert(class->task_hashes, task, hash_task(task, class->roster->seed));
    }
}

static bool open_parts(struct class *class, const struct class_request *request, GError **error) {
    if (!has_file(class, ROSTER_FILE) && !request->download)
        return fail(error, "%s holds no class yet. Name the download to grade", request->folder);
    if ((!has_file(class, ROSTER_FILE) && !check_unused(class, error)) ||
        !lock_folder(class, request->is_shared, error) || !open_roster(class, request, error))
        return false;
    if (class->course->labs->len == 0)
        return fail(error, "%s names no labs any more", class->roster->course_path);
    if (request->seed && class->course->has_seed)
        return fail(error, "%s sets the seed, so --seed cannot", class->roster->course_path);
    if (request->seed || class->course->has_seed)
        class->roster->seed = request->seed ? *request->seed : class->course->seed;
    hash_tasks(class);
    class_read_card(class);
    return request->is_shared || save(class, error);
}

struct class *class_open(const struct class_request *request, GError **error) {
    struct class *class = g_new(struct class, 1);
    *class = (struct class){g_canonicalize_filename(request->folder, NULL), .lock = -1,
                            .task_hashes = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    if (!open_parts(class, request, error))
        g_clear_pointer(&class, class_close);
    return class;
}

void class_unlock(struct class *class) {
    if (class->lock >= 0)
        close(class->lock);
    class->lock = -1;
}

void class_close(struct class *class) {
    class_unlock(class);
    g_clear_pointer(&class->course, course_free);
    g_clear_pointer(&class->roster, roster_free);
    g_clear_pointer(&class->adjustments, g_array_unref);
    g_hash_table_unref(class->task_hashes);
    g_free(class->card);
    g_free(class->folder);
    g_free(class);
}

GPtrArray *class_adjustments_for(const struct class *class, const struct student *student) {
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < class->adjustments->len; i++) {
        struct adjustment *row = &g_array_index(class->adjustments, struct adjustment, i);
        if ((ids_match(row->id, student->id) || ids_match(row->id, student->email)) &&
            roster_find(class->roster, row->id) == student)
            g_ptr_array_add(rows, row);
    }
    return rows;
}

char *class_record_path(const struct class *class, const struct task *task, const char *stored) {
    g_autofree char *folder = g_path_get_dirname(stored);
    return class_path(class, "%s/%s.%s.%.16s.json", folder, task->lab->name, task->name,
                      (const char *)g_hash_table_lookup(class->task_hashes, task));
}
