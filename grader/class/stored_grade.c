#include "grader/class/stored_grade.h"

#include "grader/class/format_1.h"
#include "grader/class/last_marks.h"
#include "grader/grading/result/result_json.h"
#include "grader/grading/result/score.h"
#include "grader/grading/stages/grader.h"
#include "grader/output/json_fields.h"

enum { FORMAT = 2 };

static const char *const likenesses[] = {"neither", "starter", "reference", NULL};
G_STATIC_ASSERT(LIKE_REFERENCE == 2);

// What a stored grade has besides the task's JSON from `peaklab grade`.
static const struct field grade_fields[] = {
    {FIELD("on_gpu", AS_FLAG, stored_grade, conditions.on_gpu)},
    {FIELD("card", AS_CHARS, stored_grade, conditions.card)},
    {FIELD("toolkit", AS_CHARS, stored_grade, conditions.toolkit)},
    {FIELD("lacks_confinement", AS_CHARS, stored_grade, conditions.lacks_confinement)},
    {FIELD("code_hash", AS_CHARS, stored_grade, result.code_hash)},
    {FIELD("likeness", AS_WORD, stored_grade, likeness), .words = likenesses},
    {0},
};

const char *stored_grade_name(const struct class *class, const struct task *task,
                              const char *stored) {
    g_autofree char *folder = g_path_get_dirname(stored);
    return text_keep_format("%s/%s.%s.%.16s.json", folder, task->lab->name, task->name,
                            (const char *)g_hash_table_lookup(class->task_hashes, task));
}

bool stored_grade_write(const struct stored_grade *grade, const struct class *class,
                        const struct task *task, const char *stored, GError **error) {
    const char *path = class_path(class, stored_grade_name(class, task, stored));
    json_t *whole = json_pack("{si si}", "format", FORMAT, "rule", MARKING_RULE);
    json_object_update_new(whole, json_of_fields(grade, grade_fields));
    json_object_update_new(whole, json_of_result(&grade->result));
    return json_write_safely(whole, JSON_INDENT(1), path, error);
}

void stored_grade_start(struct stored_grade *out, const struct class *class,
                        const struct task *task, const char *stored) {
    memset(out, 0, sizeof *out);
    result_start(&out->result, task, *stored ? class_path(class, stored) : task->file);
    course_score(&out->result, class->course, task);
}

// Reads the stored grade `name` into `grade`, which has been started, and works out its points
// again. Returns the MARKING_RULE that it was graded by, or 0 if it cannot be read.
static double read_file(struct stored_grade *grade, const struct class *class,
                        const struct task *task, const char *name) {
    g_autofree char *source = g_strdup(grade->result.path);
    json_auto_t *whole = json_load_file(class_path(class, name), 0, NULL);
    const double format = field_number(whole, "format");
    if (format == 1)
        format_1_convert_grade(whole);
    struct task_result *result = &grade->result;
    const bool ok = result_from_json(result, whole, NULL) &&
                    fields_from_json(grade, grade_fields, whole, MISSING_IS_SKIPPED, NULL);
    result_start(result, task, source); // the folder may have moved, and the rubric may be new
    // If the machine failed too, that may have caused the "wrong" verdict, so discard the verdict.
    if (result->failure[0] && result->verdict == VERDICT_WRONG) {
        result->verdict = VERDICT_UNDECIDED;
        result->findings.count = 0;
    }
    grade->is_doubtful = format == 1 && format_1_is_doubtful(result);
    course_score(result, class->course, task);
    return ok && format <= FORMAT ? field_number(whole, "rule") : 0;
}

bool stored_grade_read(struct stored_grade *out, const struct class *class, const struct task *task,
                       const char *stored) {
    stored_grade_start(out, class, task, stored);
    if (class->changed_labs) {
        const json_t *last = last_marks_of_file(class->last_marks, task, stored);
        if (last) {
            read_file(out, class, task, field_text(last, "record"));
            score_from_json(&out->result.score, last, NULL);
        }
        return last != NULL;
    }
    if (read_file(out, class, task, stored_grade_name(class, task, stored)) == MARKING_RULE &&
        (!out->conditions.on_gpu || g_strcmp0(out->conditions.card, class->card) == 0))
        return true;
    stored_grade_start(out, class, task, stored);
    return false;
}
