#include "grader/class/class.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/files.h"
#include "grader/class/format_1.h"
#include "grader/class/graders.h"
#include "grader/class/intake.h"
#include "grader/class/last_marks.h"
#include "grader/class/people.h"

#define CLASS_FILE "class.json"

const char *class_path(const struct class *class, const char *name) {
    g_autofree char *path = g_build_filename(class->folder, name, NULL);
    return text_keep_exact(path); // a path need not be UTF-8
}

bool class_write_bytes(const struct class *class, const char *name, const char *bytes,
                       size_t size_bytes, GError **error) {
    const char *path = class_path(class, name);
    g_autofree char *there = NULL;
    gsize there_bytes = 0;
    const bool is_there = g_file_get_contents(path, &there, &there_bytes, NULL) &&
                          there_bytes == size_bytes &&
                          (size_bytes == 0 || memcmp(there, bytes, size_bytes) == 0);
    return is_there || write_safely(path, bytes, size_bytes, error);
}

bool class_write(const struct class *class, const char *name, const char *text, GError **error) {
    return class_write_bytes(class, name, text, strlen(text), error);
}

static bool has_file(const struct class *class, const char *name) {
    return g_file_test(class_path(class, name), G_FILE_TEST_EXISTS);
}

static bool check_unused(const struct class *class, GError **error) {
    static const char *const written[] = {
        "grades.csv",   "gradebook.csv", "problems.csv", "feedback",    "results",      "answers",
        "summary.html", "summary.json",  "changes.csv",  "similar.csv", "similar.html", MARKS_FILE};
    for (size_t i = 0; i < G_N_ELEMENTS(written); i++)
        if (has_file(class, written[i]))
            return fail(error, "%s has a %s that peaklab did not write. Choose another --out",
                        class->folder, written[i]);
    return true;
}

// Creates and locks the class's folder. An fcntl lock works over NFS and is not inherited, so it is
// released as soon as this process ends. Some clusters' file systems have no locks, which is not
// treated as an error.
static bool lock_folder(struct class *class, bool is_shared, GError **error) {
    if (g_mkdir_with_parents(class->folder, 0700) != 0 ||
        (class->lock = open(class_path(class, ".lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
        return fail(error, "cannot write in %s: %s", class->folder, g_strerror(errno));
    const struct flock whole = {.l_type = is_shared ? F_RDLCK : F_WRLCK};
    return fcntl(class->lock, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES) ||
           fail(error, "another `peaklab class` is at work in %s", class->folder);
}

// Locks the class's folder, and returns its class.json, or a new one if it has none.
static struct class_file *open_folder(struct class *class, const struct class_request *request,
                                      GError **error) {
    if (!has_file(class, CLASS_FILE) && !request->download) {
        fail(error, "%s holds no class yet. Name the download to grade", request->folder);
        return NULL;
    }
    if ((!has_file(class, CLASS_FILE) && !check_unused(class, error)) ||
        !lock_folder(class, request->is_shared, error))
        return NULL;
    return has_file(class, CLASS_FILE) ? class_file_read(class_path(class, CLASS_FILE), error)
                                       : class_file_new();
}

static bool read_course(struct class *class, const char *labs, GError **error) {
    const char *path = class->file->course_path;
    g_clear_pointer(&class->course, course_free);
    class->course =
        course_open(*path ? path : NULL, (const char *[]){*labs ? labs : NULL, NULL}, error);
    return class->course != NULL;
}

// Reads the course file and chooses the labs. The request's labs come first. Next come those of a
// course file that the request names, unless the file has only moved. Otherwise the last run's
// stay.
static bool open_course(struct class *class, const struct class_request *request, GError **error) {
    struct class_file *file = class->file;
    const bool has_moved =
        *file->course_path && !g_file_test(file->course_path, G_FILE_TEST_EXISTS);
    if (has_moved && !request->course_path) {
        fail(error, "the course file of %s was %s, which is gone. Name it with --course",
             request->folder, file->course_path);
        return false;
    }
    if (request->course_path) {
        g_autofree char *path = g_canonicalize_filename(request->course_path, NULL);
        file->course_path = text_keep_exact(path);
    }
    if (*request->labs) {
        g_autofree char *labs = g_strjoinv(",", (char **)request->labs);
        file->labs = text_keep(labs);
    } else if (request->course_path && (request->download || !has_moved)) {
        if (!read_course(class, "", error))
            return false;
        if (class->course->labs->len > 0)
            file->labs = "";
    }
    return read_course(class, file->labs, error);
}

static bool read_lists(struct class *class, const struct class_request *request, GError **error) {
    struct class_file *file = class->file;
    if (request->roster_path) {
        GPtrArray *roster = roster_read(request->roster_path, error);
        if (!roster)
            return false;
        g_ptr_array_unref(file->roster);
        file->roster = roster;
    }
    if (!request->gradebook_path)
        return true;
    class->gradebook = gradebook_open(
        request->gradebook_path, request->column ? request->column : class->course->column, error);
    if (!class->gradebook)
        return false;
    if (file->gradebook_layout != class->gradebook->layout)
        g_ptr_array_set_size(file->gradebook, 0);
    file->gradebook_layout = class->gradebook->layout;
    people_update(file->gradebook, class->gradebook->people);
    return true;
}

// Fails if the class has ids from both Canvas and Moodle, since both number people from 1.
static bool check_one_system(const struct class *class, GError **error) {
    bool has_canvas = class->file->gradebook_layout == LAYOUT_CANVAS;
    bool has_moodle = class->file->gradebook_layout == LAYOUT_MOODLE;
    for (guint i = 0; i < class->file->senders->len; i++) {
        const struct sender *sender = class->file->senders->pdata[i];
        has_canvas |= layout_is_canvas(sender->layout);
        has_moodle |= sender->layout == LAYOUT_MOODLE;
    }
    return !has_canvas || !has_moodle ||
           fail(error, "the downloads and the gradebook are not all from Canvas or all from "
                       "Moodle, so their ids are unrelated");
}

static bool choose_labs(struct class *class, const struct download *download, GError **error) {
    if (class->course->labs->len > 0)
        return true;
    if (!download)
        return fail(error, "%s names no labs any more", class->file->course_path);
    class->file->labs = intake_find_labs(download, error);
    return class->file->labs && read_course(class, class->file->labs, error);
}

static bool choose_seed(struct class *class, const struct class_request *request, GError **error) {
    if (request->seed && class->course->has_seed)
        return fail(error, "%s sets the seed, so --seed cannot", class->file->course_path);
    if (request->seed || class->course->has_seed)
        class->file->seed = request->seed ? *request->seed : class->course->seed;
    rules_hash_tasks(class);
    return true;
}

// Reads the marks that were given so far, and decides whether grading can go on by their rules.
static bool open_rules(struct class *class, const struct class_request *request, GError **error) {
    class_read_card(class);
    rules_hash_tasks(class);
    class->course->allows_libraries = class->file->allows_libraries && !request->regrades_all;
    if (class->course->allows_libraries)
        sentences_add(class->remarks,
                      "This class was first marked when a library could do a whole task, so that "
                      "stays allowed for everyone until --regrade all.");
    class->last_marks =
        class->file->format == 1 ? format_1_read_marks(class) : last_marks_read(class, error);
    return class->last_marks && choose_seed(class, request, error) &&
           (request->regrades_all || rules_apply(class, error));
}

// Lists the tasks, which the rules may have changed, and reads the instructor's two sheets.
static bool open_assignment(struct class *class, GError **error) {
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        for (size_t t = 0; t < lab->task_count; t++)
            g_ptr_array_add(class->tasks, &lab->tasks[t]);
    }
    g_autofree char *deadlines = course_deadlines(class->course);
    class->deadlines = text_keep(deadlines);
    class->expected_files = expected_files_new(class->course->labs);
    return adjustments_read(class->adjustments, class->remarks, class->folder, ADJUSTMENTS_FILE,
                            class->course, error) &&
           adjustments_read(class->adjustments, class->remarks, class->folder, WRITTEN_FILE,
                            class->course, error);
}

static bool open_students(struct class *class, const struct class_request *request,
                          GError **error) {
    struct download *download = NULL;
    if (request->download) {
        g_autoptr(GPtrArray) people = g_ptr_array_new();
        g_ptr_array_extend(people, class->file->gradebook, NULL, NULL);
        g_ptr_array_extend(people, class->file->roster, NULL, NULL);
        download = download_open(request->download, class->folder, people, error);
        if (!download)
            return false;
    }
    const bool ok = choose_labs(class, download, error) && open_rules(class, request, error) &&
                    open_assignment(class, error) &&
                    (!download || intake(class, download, request->removes_download, error)) &&
                    check_one_system(class, error);
    g_clear_pointer(&download, download_free);
    if (!ok)
        return false;
    class->students = students_find(class->unmatched, class->file, class->adjustments);
    intake_worksheet(class);
    return deliveries_update(class, error);
}

// Saves the class. In a new folder, class.json is written first, to mark the folder as peaklab's.
// Otherwise marks.json is written first, because old marks are read from results/ only while
// class.json still has format 1.
bool class_save(const struct class *class, GError **error) {
    return (!has_file(class, CLASS_FILE) || last_marks_write(class, error)) &&
           class_file_write(class->file, class_path(class, CLASS_FILE), error) &&
           (has_file(class, ADJUSTMENTS_FILE) ||
            class_write(class, ADJUSTMENTS_FILE, ADJUSTMENTS_HEADER, error));
}

struct class *class_open(const struct class_request *request, GError **error) {
    struct class *class = g_new(struct class, 1);
    *class = (struct class){g_canonicalize_filename(request->folder, NULL),
                            .tasks = g_ptr_array_new(),
                            .adjustments = g_ptr_array_new_with_free_func(g_free),
                            .remarks = g_ptr_array_new(),
                            .unmatched = g_ptr_array_new(),
                            .task_hashes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                            .lock = -1};
    class->file = open_folder(class, request, error);
    if (!class->file || !open_course(class, request, error) || !read_lists(class, request, error) ||
        !open_students(class, request, error) || (!request->is_shared && !class_save(class, error)))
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
    g_clear_pointer(&class->students, g_ptr_array_unref);
    g_clear_pointer(&class->course, course_free);
    g_clear_pointer(&class->file, class_file_free);
    g_clear_pointer(&class->gradebook, gradebook_free);
    if (class->expected_files.files)
        expected_files_clear(&class->expected_files);
    g_ptr_array_unref(class->tasks);
    g_ptr_array_unref(class->adjustments);
    g_ptr_array_unref(class->remarks);
    g_ptr_array_unref(class->unmatched);
    json_decref(class->last_marks);
    g_hash_table_unref(class->task_hashes);
    g_free(class->folder);
    g_free(class);
}

GPtrArray *class_files_for(const struct class *class, const struct task *task,
                           const struct student *only) {
    GPtrArray *files = g_ptr_array_new();
    for (guint s = 0; s < class->students->len; s++) {
        const struct student *student = class->students->pdata[s];
        if (only && student != only)
            continue;
        for (guint u = 0; u < student->uploads->len; u++) {
            const struct upload *upload = student->uploads->pdata[u];
            const struct delivery *delivery = upload_delivery(upload, task->lab->name, task->file);
            if (delivery)
                sentences_add(files, "%s", delivery->stored);
        }
    }
    return files;
}
