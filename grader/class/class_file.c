#include "grader/class/class_file.h"

#include "common/failure.h"
#include "grader/class/format_1.h"
#include "grader/class/sentences.h"
#include "grader/output/json.h"

enum { FORMAT = 2 };

struct class_file *class_file_new(void) {
    struct class_file *file = g_new(struct class_file, 1);
    *file = (struct class_file){FORMAT,
                                .course_path = g_strdup(""),
                                .labs = g_strdup(""),
                                .seed = (uint64_t)g_random_int() << 31 ^ g_random_int(),
                                .gradebook_layout = LAYOUT_COUNT,
                                .gradebook = people_new(),
                                .roster = people_new(),
                                .senders = senders_new(),
                                .strays = sentences_new()};
    return file;
}

void class_file_free(struct class_file *file) {
    g_free(file->course_path);
    g_free(file->labs);
    g_ptr_array_unref(file->gradebook);
    g_ptr_array_unref(file->roster);
    g_ptr_array_unref(file->senders);
    g_ptr_array_unref(file->strays);
    g_free(file);
}

bool class_file_write(const struct class_file *file, const char *path, GError **error) {
    g_autofree char *course = g_uri_escape_string(file->course_path, "/ ", true);
    const bool has_gradebook = file->gradebook_layout != LAYOUT_COUNT;
    return json_write_safely(
        json_pack("{si ss ss sI si sb ss so so so so}", "format", FORMAT, "course", course, "labs",
                  file->labs, "seed", (json_int_t)file->seed, "last_upload",
                  file->last_upload_number, "allows_libraries", file->allows_libraries,
                  "gradebook_layout", has_gradebook ? layout_name(file->gradebook_layout) : "",
                  "gradebook", json_of_people(file->gradebook), "roster",
                  json_of_people(file->roster), "senders", json_of_senders(file->senders), "strays",
                  json_of_texts(file->strays)),
        JSON_STYLE, path, error);
}

// Reads the fields that every format has.
static bool read_settings(struct class_file *file, json_t *whole, json_error_t *problem) {
    const char *course, *labs;
    json_int_t seed;
    json_t *strays;
    if (json_unpack_ex(whole, problem, 0, "{si ss ss sI so}", "format", &file->format, "course",
                       &course, "labs", &labs, "seed", &seed, "strays", &strays) != 0)
        return false;
    char *course_path = g_uri_unescape_string(course, NULL);
    g_free(file->course_path);
    file->course_path = course_path ? course_path : g_strdup(course);
    g_free(file->labs);
    file->labs = g_strdup(labs);
    file->seed = seed;
    sentences_add_json(file->strays, strays);
    return true;
}

static bool read_contents(struct class_file *file, json_t *whole, json_error_t *problem) {
    const char *layout;
    int allows_libraries = 0;
    json_t *gradebook, *roster, *senders;
    if (json_unpack_ex(whole, problem, 0, "{si sb ss so so so}", "last_upload",
                       &file->last_upload_number, "allows_libraries", &allows_libraries,
                       "gradebook_layout", &layout, "gradebook", &gradebook, "roster", &roster,
                       "senders", &senders) != 0)
        return false;
    file->allows_libraries = allows_libraries;
    file->gradebook_layout = layout_named(layout);
    people_add_json(file->gradebook, gradebook);
    people_add_json(file->roster, roster);
    return senders_add_json(file->senders, senders, problem);
}

struct class_file *class_file_read(const char *path, GError **error) {
    json_error_t problem;
    json_auto_t *whole = json_load_file(path, 0, &problem);
    struct class_file *file = class_file_new();
    if (json_integer_value(json_object_get(whole, "format")) > FORMAT)
        fail(error, "%s has the format of a newer peaklab than this one", path);
    else if (!whole || !read_settings(file, whole, &problem) ||
             !(file->format == 1 ? format_1_read_students : read_contents)(file, whole, &problem))
        fail(error, "%s is damaged: %s", path, problem.text);
    else
        return file;
    class_file_free(file);
    return NULL;
}
