#include "grader/class/class_file.h"

#include "common/failure.h"
#include "grader/class/format_1.h"

enum { FORMAT = 2 };

// The fields that every format has. The course file's path is escaped as in a URI, since it need
// not be UTF-8.
static const struct field setting_fields[] = {
    {FIELD("format", AS_INT, class_file, format)},
    {FIELD("course", AS_TEXT, class_file, course_path)},
    {FIELD("labs", AS_TEXT, class_file, labs)},
    {FIELD("seed", AS_INT64, class_file, seed)},
    {FIELD("strays", AS_TEXTS, class_file, strays)},
    {0},
};

static const struct field content_fields[] = {
    {FIELD("last_upload", AS_INT, class_file, last_upload_number)},
    {FIELD("allows_libraries", AS_FLAG, class_file, allows_libraries)},
    {FIELD("gradebook", AS_LIST, class_file, gradebook), .fields = person_fields, person_new},
    {FIELD("roster", AS_LIST, class_file, roster), .fields = person_fields, person_new},
    {FIELD("senders", AS_LIST, class_file, senders), .fields = sender_fields, sender_new},
    {0},
};

struct class_file *class_file_new(void) {
    struct class_file *file = g_new(struct class_file, 1);
    *file = (struct class_file){FORMAT,
                                .course_path = "",
                                .labs = "",
                                .seed = (uint64_t)g_random_int() << 31 ^ g_random_int(),
                                .gradebook_layout = LAYOUT_COUNT,
                                .gradebook = people_new(),
                                .roster = people_new(),
                                .senders = senders_new(),
                                .strays = g_ptr_array_new()};
    return file;
}

void class_file_free(struct class_file *file) {
    g_ptr_array_unref(file->gradebook);
    g_ptr_array_unref(file->roster);
    g_ptr_array_unref(file->senders);
    g_ptr_array_unref(file->strays);
    g_free(file);
}

bool class_file_write(const struct class_file *file, const char *path, GError **error) {
    g_autofree char *course = g_uri_escape_string(file->course_path, "/ ", true);
    json_t *whole = json_of_fields(file, setting_fields);
    json_object_update_new(whole,
                           json_pack("{si ss ss?}", "format", FORMAT, "course", course,
                                     "gradebook_layout", layout_name(file->gradebook_layout)));
    json_object_update_new(whole, json_of_fields(file, content_fields));
    return json_write_safely(whole, JSON_STYLE, path, error);
}

static bool read_contents(struct class_file *file, json_t *whole, GError **error) {
    if (!fields_from_json(file, setting_fields, whole, MISSING_FAILS, error))
        return false;
    g_autofree char *course_path = g_uri_unescape_string(file->course_path, NULL);
    if (course_path)
        file->course_path = text_keep_exact(course_path);
    file->gradebook_layout = layout_named(field_text(whole, "gradebook_layout"));
    json_error_t problem;
    if (file->format == 1)
        return format_1_read_students(file, whole, &problem) || fail(error, "%s", problem.text);
    return fields_from_json(file, content_fields, whole, MISSING_FAILS, error);
}

struct class_file *class_file_read(const char *path, GError **error) {
    json_error_t problem;
    json_auto_t *whole = json_load_file(path, 0, &problem);
    struct class_file *file = class_file_new();
    if (json_integer_value(json_object_get(whole, "format")) > FORMAT)
        fail(error, "%s has the format of a newer peaklab than this one", path);
    else if (!whole)
        fail(error, "%s is damaged: %s", path, problem.text);
    else if (!read_contents(file, whole, error))
        g_prefix_error(error, "%s is damaged: ", path);
    else
        return file;
    class_file_free(file);
    return NULL;
}
