#include "grader/class/format_1.h"

#include <sys/stat.h>

#include "common/files.h"
#include "grader/class/last_marks.h"
#include "grader/class/store.h"
#include "grader/class/stored_grade.h"
#include "grader/grading/result/result_json.h"
#include "grader/handin/match.h"

static struct arrival arrival_of(enum layout layout, json_int_t time_s, bool is_late) {
    if (time_s)
        return (struct arrival){ARRIVED_AT, .seconds = time_s};
    if (is_late)
        return (struct arrival){.kind = ARRIVED_A_DAY_ASSUMED};
    return (struct arrival){.kind = layout_is_canvas(layout) ? ARRIVED_ON_TIME : ARRIVAL_UNSTATED};
}

static bool read_files(struct upload *upload, json_t *files, json_error_t *problem) {
    for (size_t i = 0; i < json_array_size(files); i++) {
        struct delivery one = {.state = DELIVERY_MISSING};
        int is_held = 0;
        if (json_unpack_ex(json_array_get(files, i), problem, 0, "{ss ss ss ss sb}", "lab",
                           &one.lab, "file", &one.file, "from", &one.from, "stored", &one.stored,
                           "held", &is_held) != 0)
            return false;
        if (is_held || *one.stored)
            one.state = is_held ? DELIVERY_HELD : DELIVERY_WORK;
        upload_add_delivery(upload, one);
    }
    return true;
}

static bool read_student(struct class_file *file, enum layout layout, json_t *object, int number,
                         json_error_t *problem) {
    const char *id, *name, *email;
    json_int_t time_s;
    int is_late;
    json_t *files, *remarks;
    if (json_unpack_ex(object, problem, 0, "{ss ss ss sI sb so so}", "id", &id, "name", &name,
                       "email", &email, "time", &time_s, "late", &is_late, "files", &files,
                       "remarks", &remarks) != 0)
        return false;
    // Format 1 mistook the zips of an anonymous Canvas download for students' folders.
    g_auto(GStrv) anonymous =
        g_regex_split_simple("^(LATE_|)anon_([[:alnum:]]{5})_(\\d+)_.*", id, G_REGEX_RAW, 0);
    gint64 serial = 0;
    if (layout == LAYOUT_FOLDERS && g_strv_length(anonymous) > 3) {
        serial = g_ascii_strtoll(anonymous[3], NULL, 10);
        layout = LAYOUT_CANVAS_ANONYMOUS;
        is_late = *anonymous[1] != '\0';
        id = anonymous[2];
    }
    struct sender *sender = senders_add(file->senders, layout, id, name, email);
    struct upload *upload = sender_add_upload(sender, number, "");
    sender->latest_number = file->last_upload_number = number;
    upload->serial = serial;
    upload->arrival = arrival_of(layout, time_s, is_late);
    texts_from_json(upload->remarks, remarks);
    return read_files(upload, files, problem);
}

bool format_1_read_students(struct class_file *file, json_t *whole, json_error_t *problem) {
    const char *name;
    json_t *students;
    if (json_unpack_ex(whole, problem, 0, "{ss so}", "layout", &name, "students", &students) != 0)
        return false;
    file->allows_libraries = true;
    const enum layout layout =
        layout_named(name) < LAYOUT_COUNT ? layout_named(name) : LAYOUT_FOLDERS;
    for (size_t i = 0; i < json_array_size(students); i++)
        if (!read_student(file, layout, json_array_get(students, i), (int)i + 1, problem))
            return false;
    return true;
}

// Returns the path of the file's newest stored grade for the task. The exact name cannot be
// computed, because it contains a hash of the lab as it was then.
static const char *newest_grade(const struct class *class, const char *lab, const char *task,
                                const char *stored) {
    g_autofree char *folder = g_path_get_dirname(stored);
    const char *path = class_path(class, folder);
    g_autofree char *start = g_strdup_printf("%s/%s.%s.", path, lab, task);
    g_auto(GStrv) grade_paths = folder_entries(path, ".json");
    const char *newest = "/";
    time_t newest_s = 0;
    for (char **grade = grade_paths; *grade; grade++) {
        struct stat facts;
        if (g_str_has_prefix(*grade, start) && stat(*grade, &facts) == 0 &&
            facts.st_mtime >= newest_s) {
            newest = *grade;
            newest_s = facts.st_mtime;
        }
    }
    return text_keep_format("%s%s", folder, strrchr(newest, '/'));
}

static const struct task *task_named(const struct lab *lab, const char *name) {
    for (size_t t = 0; t < lab->task_count; t++)
        if (strcmp(lab->tasks[t].name, name) == 0)
            return &lab->tasks[t];
    return NULL;
}

// Adds one student's result for a task to the lab's `entry`, creating the task's entry if needed.
static void add_task_result(json_t *entry, const struct class *class, const struct lab *lab,
                            size_t index, const json_t *result) {
    json_t *tasks = json_object_get(entry, "tasks");
    const char *name = field_text(result, "task"), *stored = field_text(result, "stored");
    const struct task *task = task_named(lab, name);
    struct score score;
    score_from_json(&score, result, NULL);
    const struct rubric rubric = {score.correct.most, score.efficient.most,
                                  .fast_points = score.fast.most};
    if (index == json_array_size(tasks))
        json_array_append_new(tasks, last_marks_new_task(name, task ? task->file : name, &rubric));
    if (!*field_text(result, "source_sha256") || *field_text(result, "failure") ||
        !strchr(stored, '/'))
        return;
    json_t *of_task = json_array_get(tasks, index);
    const char *grade = newest_grade(class, lab->name, name, stored);
    json_object_set_new(of_task, "file", json_string(strrchr(stored, '/') + 1));
    json_object_set_new(json_object_get(of_task, "files"), stored,
                        last_marks_new_file(grade, &score));
}

static void add_lab_result(json_t *marks, const struct class *class, const struct lab *lab,
                           const json_t *result) {
    json_t *labs = json_object_get(marks, "labs");
    if (!json_object_get(labs, lab->name))
        json_object_set_new(labs, lab->name, last_marks_new_lab(class->course, lab));
    json_t *entry = json_object_get(labs, lab->name);
    const json_t *tasks = json_object_get(result, "tasks");
    for (size_t t = 0; t < json_array_size(tasks); t++)
        add_task_result(entry, class, lab, t, json_array_get(tasks, t));
    json_object_set_new(entry, "rules", json_string("unknown")); // they are never today's
}

static void add_result(json_t *marks, const struct class *class, const json_t *result) {
    const char *id = field_text(result, "id"), *name = field_text(result, "name");
    json_object_set_new(json_object_get(marks, "students"), id,
                        last_marks_new_student(result, *name ? name : id));
    const json_t *results = json_object_get(result, "labs");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *of_lab = json_array_get(results, i);
        const struct lab *lab = course_lab_named(class->course, field_text(of_lab, "lab"));
        if (lab)
            add_lab_result(marks, class, lab, of_lab);
    }
}

json_t *format_1_read_marks(const struct class *class) {
    json_t *marks = last_marks_new();
    g_auto(GStrv) paths = folder_entries(class_path(class, "results"), ".json");
    for (char **path = paths; *path; path++) {
        json_auto_t *result = json_load_file(*path, 0, NULL);
        if (*field_text(result, "id"))
            add_result(marks, class, result);
    }
    return marks;
}

// Format 1 had every field at the top level, under the same names as now but for those set here.
void format_1_convert_grade(json_t *grade) {
    const char *verdict = field_text(grade, "verdict");
    if (strcmp(verdict, "right") == 0 || strcmp(verdict, "wrong") == 0)
        json_object_set_new(grade, "correct", json_boolean(strcmp(verdict, "right") == 0));
    json_t *speed = json_copy(grade);
    json_object_set_new(speed, "time_ms", json_real(1e3 * field_number(grade, "time_s")));
    json_object_set_new(speed, "reference_time_ms",
                        json_real(1e3 * field_number(grade, "reference_time_s")));
    json_t *agreement = json_pack("{ss sf sf sf}", "sizes", field_text(grade, "timer_sizes"),
                                  "reported_gflops", field_number(grade, "timer_reported_gflops"),
                                  "gflops", field_number(grade, "timer_gflops"), "time_ms",
                                  1e3 * field_number(grade, "timer_time_s"));
    json_t *seconds =
        json_pack("{sf sf sf}", "compile", field_number(grade, "compile_s"), "simulate",
                  field_number(grade, "simulate_s"), "gpu", field_number(grade, "gpu_s"));
    json_object_update_new(grade, json_pack("{si ss so so so}", "rule", 1, "speed_state",
                                            field_text(grade, "speed"), "speed", speed, "agreement",
                                            agreement, "grading_seconds", seconds));
}

bool format_1_is_doubtful(const struct task_result *result) {
    static const enum finding_code codes[] = {FINDING_COMPILE_ERROR, FINDING_MISSING_FUNCTION,
                                              FINDING_OUT_OF_MEMORY, FINDING_TOO_MUCH_OUTPUT,
                                              FINDING_CRASHED,       FINDING_TIMEOUT};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        if (findings_have(&result->findings, codes[i]))
            return true;
    return result->counting != COUNTS_NOT_TAKEN &&
           result->reference_costs.of[METRIC_INSTRUCTIONS] == 0 &&
           result->reference_costs.of[result->rubric.targets[0].metric] == 0;
}

static bool has_stored(const struct handin *handin, const char *stored) {
    for (guint i = 0; i < handin->files->len; i++)
        if (stored_are_same(stored, ((const struct handed_file *)handin->files->pdata[i])->stored))
            return true;
    return false;
}

// Returns whether a format 1 upload could have come from this hand-in. The hand-in must have every
// file that was stored, and no file for a task that was missing. Format 1 stored nothing for a held
// task, so the only check there is that the task is still held.
static bool came_from(const struct upload *upload, const struct expected_files *expected_files,
                      const struct handin *handin) {
    g_autoptr(GArray) matches = match_files(expected_files, handin, NULL);
    for (guint i = 0; i < matches->len; i++) {
        const struct match *match = &g_array_index(matches, struct match, i);
        const struct expected_file *expected = match->expected;
        const struct delivery *old = upload_delivery(upload, expected->lab->name, expected->file);
        if (old && *old->stored && !has_stored(handin, old->stored))
            return false;
        if (old && expected->task && old->state == DELIVERY_MISSING && match->file)
            return false;
        if (old && old->state == DELIVERY_HELD && !match->is_held)
            return false;
    }
    return true;
}

struct upload *format_1_complete_upload(const struct sender *sender,
                                        const struct expected_files *expected_files,
                                        const struct handin *handin, const char *listing,
                                        const struct piece *piece) {
    for (guint i = 0; i < sender->uploads->len; i++) {
        struct upload *upload = sender->uploads->pdata[i];
        if (*upload->listing || !came_from(upload, expected_files, handin) ||
            !arrival_may_be_same(&upload->arrival, &piece->arrival))
            continue;
        upload->listing = listing;
        return upload;
    }
    return NULL;
}
