#include "grader/class/last_marks.h"

#include "common/failure.h"
#include "grader/class/stored_grade.h"
#include "grader/grading/result/result_json.h"

enum { FORMAT = 1 };

json_t *last_marks_new(void) {
    return json_pack("{si s{} s{}}", "format", FORMAT, "labs", "students");
}

json_t *last_marks_read(const struct class *class, GError **error) {
    const char *path = class_path(class, MARKS_FILE);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return last_marks_new();
    json_error_t problem;
    json_auto_t *marks = json_load_file(path, 0, &problem);
    if (field_number(marks, "format") > FORMAT)
        fail(error, "%s has the format of a newer peaklab than this one", path);
    else if (!marks || json_unpack_ex(marks, &problem, 0, "{s{} s{}}", "labs", "students") != 0)
        fail(error, "%s is damaged: %s. Without that file, the class is marked anew by this kit",
             path, problem.text);
    else
        return g_steal_pointer(&marks);
    return NULL;
}

bool last_marks_write(const struct class *class, GError **error) {
    g_autofree char *text = json_as_text(json_incref(class->last_marks), JSON_COMPACT);
    return class_write(class, MARKS_FILE, text, error);
}

json_t *last_marks_of_lab(const json_t *marks, const struct lab *lab) {
    json_t *entry = json_object_get(json_object_get(marks, "labs"), lab->name);
    const json_t *tasks = json_object_get(entry, "tasks");
    for (size_t t = 0; t < json_array_size(tasks); t++)
        if (json_object_size(json_object_get(json_array_get(tasks, t), "files")) > 0)
            return entry;
    return NULL;
}

const json_t *last_marks_of_file(const json_t *marks, const struct task *task, const char *stored) {
    const json_t *tasks = json_object_get(last_marks_of_lab(marks, task->lab), "tasks");
    for (size_t t = 0; t < json_array_size(tasks); t++)
        if (strcmp(field_text(json_array_get(tasks, t), "task"), task->name) == 0)
            return json_object_get(json_object_get(json_array_get(tasks, t), "files"), stored);
    return NULL;
}

json_t *last_marks_new_lab(const struct course *course, const struct lab *lab) {
    g_autofree char *rules = rules_of_lab(lab);
    return json_pack("{ss ss s[]}", "rules", rules, "terms", rules_of_course(course, lab), "tasks");
}

json_t *last_marks_new_task(const char *name, const char *file, const struct rubric *rubric) {
    return json_pack("{ss ss sf sf sf s{}}", "task", name, "file", file, "correct",
                     rubric->correct_points, "efficient", rubric->efficient_points, "fast",
                     rubric->fast_points, "files");
}

json_t *last_marks_new_file(const char *grade, const struct score *score) {
    json_t *entry = json_of_score(score);
    json_object_set_new(entry, "record", json_string(grade));
    return entry;
}

json_t *last_marks_new_student(const json_t *result, const char *senders) {
    json_t *tasks = json_object();
    const json_t *labs = json_object_get(result, "labs");
    for (size_t i = 0; i < json_array_size(labs); i++) {
        const json_t *lab = json_array_get(labs, i), *list = json_object_get(lab, "tasks");
        for (size_t t = 0; t < json_array_size(list); t++) {
            const json_t *task = json_array_get(list, t);
            g_autofree char *key =
                g_strconcat(field_text(lab, "lab"), "/", field_text(task, "task"), NULL);
            json_object_set_new(tasks, key,
                                json_pack("{ss ss sf}", "file", field_text(task, "file"), "stored",
                                          field_text(task, "stored"), "points",
                                          field_number(task, "points")));
        }
    }
    return json_pack("{ss ss sf ss sO? so}", "name", field_text(result, "name"), "senders", senders,
                     "points", field_number(result, "points"), "status",
                     field_text(result, "status"), "reckoning",
                     json_object_get(result, "reckoning"), "tasks", tasks);
}

static json_t *scores_of_task(const struct class *class, const struct task *task) {
    json_t *entry = last_marks_new_task(task->name, task->file, &task->rubric);
    g_autofree struct stored_grade *grade = g_new(struct stored_grade, 1);
    g_autoptr(GPtrArray) files = class_files_for(class, task, NULL);
    for (guint i = 0; i < files->len; i++) {
        const char *stored = files->pdata[i];
        if (stored_grade_read(grade, class, task, stored) && !grade->result.failure[0])
            json_object_set_new(
                json_object_get(entry, "files"), stored,
                last_marks_new_file(stored_grade_name(class, task, stored), &grade->result.score));
    }
    return entry;
}

void last_marks_note_scores(const struct class *class) {
    for (guint i = 0; !class->changed_labs && i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        json_t *entry = last_marks_new_lab(class->course, lab);
        for (size_t t = 0; t < lab->task_count; t++)
            json_array_append_new(json_object_get(entry, "tasks"),
                                  scores_of_task(class, &lab->tasks[t]));
        json_object_set_new(json_object_get(class->last_marks, "labs"), lab->name, entry);
    }
}
