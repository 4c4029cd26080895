#include "grader/class/roster.h"

#include "common/failure.h"
#include "grader/class/adjustments.h"
#include "grader/reports/json.h"

enum { FORMAT = 1, LONGEST_NAME_BYTES = 200 };

static void clear_delivery(void *element) {
    struct delivery *delivery = element;
    g_free(delivery->lab);
    g_free(delivery->file);
    g_free(delivery->from);
    g_free(delivery->stored);
}

static void student_free(struct student *student) {
    g_free(student->id);
    g_free(student->name);
    g_free(student->email);
    g_array_unref(student->deliveries);
    g_ptr_array_unref(student->remarks);
    g_free(student);
}

struct roster *roster_new(void) {
    struct roster *roster = g_new0(struct roster, 1);
    roster->students = g_ptr_array_new_with_free_func((GDestroyNotify)student_free);
    roster->strays = g_ptr_array_new_with_free_func(g_free);
    return roster;
}

void roster_free(struct roster *roster) {
    g_free(roster->course_path);
    g_free(roster->labs);
    g_free(roster->layout);
    g_ptr_array_unref(roster->students);
    g_ptr_array_unref(roster->strays);
    g_free(roster);
}

struct student *roster_add(struct roster *roster, const char *id, const char *name,
                           const char *email) {
    struct student *student = g_new(struct student, 1);
    *student = (struct student){g_strdup(id), g_strdup(name), g_strdup(email),
                                .deliveries = g_array_new(false, false, sizeof(struct delivery)),
                                .remarks = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(student->deliveries, clear_delivery);
    g_ptr_array_add(roster->students, student);
    return student;
}

const struct student *roster_find(const struct roster *roster, const char *id) {
    const struct student *like = NULL;
    int like_count = 0;
    for (guint i = 0; i < roster->students->len; i++) {
        const struct student *student = roster->students->pdata[i];
        if (strcmp(student->id, id) == 0)
            return student;
        if (ids_match(student->id, id) || ids_match(student->email, id)) {
            like = student;
            like_count++;
        }
    }
    return like_count == 1 ? like : NULL;
}

void student_add_delivery(struct student *student, const char *lab, const char *file,
                          const char *from, const char *stored, bool is_held) {
    const struct delivery delivery = {g_strdup(lab), g_strdup(file), g_strdup(from),
                                      g_strdup(stored), is_held};
    g_array_append_val(student->deliveries, delivery);
}

const struct delivery *student_delivery(const struct student *student, const char *lab,
                                        const char *file) {
    for (guint i = 0; i < student->deliveries->len; i++) {
        const struct delivery *delivery = &g_array_index(student->deliveries, struct delivery, i);
        if (strcmp(delivery->lab, lab) == 0 && strcmp(delivery->file, file) == 0)
            return delivery;
    }
    return NULL;
}

// A first letter that would hide the file, or make an option of it, is escaped like the rest.
char *student_file_name(const struct student *student, const char *suffix) {
    g_autofree char *name = g_uri_escape_string(student->id, "@", true);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, student->id, -1);
    if (strlen(name) > LONGEST_NAME_BYTES)
        return g_strconcat(hash, suffix, NULL);
    if (strchr(".-", *name))
        return g_strdup_printf("%%%02X%s%s", *name, name + 1, suffix);
    return g_strconcat(name, suffix, NULL);
}

static json_t *json_of_student(const struct student *student) {
    json_t *files = json_array();
    for (guint i = 0; i < student->deliveries->len; i++) {
        const struct delivery *one = &g_array_index(student->deliveries, struct delivery, i);
        json_array_append_new(files, json_pack("{ss ss ss ss sb}", "lab", one->lab, "file",
                                               one->file, "from", one->from, "stored", one->stored,
                                               "held", one->is_held));
    }
    return json_pack("{ss ss ss sI sb so so}", "id", student->id, "name", student->name, "email",
                     student->email, "time", (json_int_t)student->time_s, "late", student->is_late,
                     "files", files, "remarks", json_of_texts(student->remarks));
}

bool roster_write(const struct roster *roster, const char *path, GError **error) {
    json_t *students = json_array();
    for (guint i = 0; i < roster->students->len; i++)
        json_array_append_new(students, json_of_student(roster->students->pdata[i]));
    g_autofree char *course = g_uri_escape_string(roster->course_path, "/ ", true);
    g_assert(json_array_size(students) == roster->students->len);
    return json_write_safely(json_pack("{si ss ss ss sI so so}", "format", FORMAT, "course", course,
                                       "labs", roster->labs, "layout", roster->layout, "seed",
                                       (json_int_t)roster->seed, "students", students, "strays",
                                       json_of_texts(roster->strays)),
                             JSON_STYLE, path, error);
}

static void texts_from_json(GPtrArray *texts, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            g_ptr_array_add(texts, g_strdup(json_string_value(json_array_get(list, i))));
}

static bool read_student(struct roster *roster, json_t *object, json_error_t *problem) {
    const char *id, *name, *email, *lab, *file, *from, *stored;
    json_int_t time_s;
    int is_late, is_held;
    json_t *files, *remarks;
    if (json_unpack_ex(object, problem, 0, "{ss ss ss sI sb so so}", "id", &id, "name", &name,
                       "email", &email, "time", &time_s, "late", &is_late, "files", &files,
                       "remarks", &remarks) != 0)
        return false;
    struct student *student = roster_add(roster, id, name, email);
    student->time_s = time_s;
    student->is_late = is_late;
    texts_from_json(student->remarks, remarks);
    for (size_t i = 0; i < json_array_size(files); i++) {
        if (json_unpack_ex(json_array_get(files, i), problem, 0, "{ss ss ss ss sb}", "lab", &lab,
                           "file", &file, "from", &from, "stored", &stored, "held", &is_held) != 0)
            return false;
        student_add_delivery(student, lab, file, from, stored, is_held);
    }
    return true;
}

static bool read_whole(struct roster *roster, json_t *whole, json_error_t *problem) {
    const char *course, *labs, *layout;
    json_int_t seed;
    json_t *students, *strays;
    if (json_unpack_ex(whole, problem, 0, "{ss ss ss sI so so}", "course", &course, "labs", &labs,
                       "layout", &layout, "seed", &seed, "students", &students, "strays",
                       &strays) != 0)
        return false;
    char *course_path = g_uri_unescape_string(course, NULL);
    roster->course_path = course_path ? course_path : g_strdup(course);
    roster->labs = g_strdup(labs);
    roster->layout = g_strdup(layout);
    roster->seed = seed;
    texts_from_json(roster->strays, strays);
    for (size_t i = 0; i < json_array_size(students); i++)
        if (!read_student(roster, json_array_get(students, i), problem))
            return false;
    return true;
}

struct roster *roster_read(const char *path, GError **error) {
    json_error_t problem;
    json_auto_t *whole = json_load_file(path, 0, &problem);
    struct roster *roster = roster_new();
    if (json_integer_value(json_object_get(whole, "format")) > FORMAT)
        fail(error, "%s has the format of a newer peaklab than this one", path);
    else if (!whole || !read_whole(roster, whole, &problem))
        fail(error, "%s is damaged: %s", path, problem.text);
    else
        return roster;
    roster_free(roster);
    return NULL;
}
