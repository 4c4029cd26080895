#include "grader/class/stored_grade.h"

#include <stddef.h>

#include "common/text.h"
#include "grader/class/format_1.h"
#include "grader/class/last_marks.h"
#include "grader/grading/result/score.h"
#include "grader/grading/stages/grader.h"
#include "grader/output/json.h"

enum { FORMAT = 2 };

// The types of a stored grade's fields. Later releases must read these files, so every field is
// stored by name, and a missing field reads as 0.
enum type { REAL, WHOLE, FLAG, TEXT, WORD };

struct field {
    const char *key;
    enum type type;
    size_t offset, size_bytes;
    const char *const *words; // for WORD: the names of the enum's values
};

#define FIELD(key, type, holder, member, words)                                                    \
    { key, type, offsetof(struct holder, member), sizeof((struct holder *)0)->member, words }
#define RESULT(key, type, member) FIELD(key, type, stored_grade, result.member, NULL)

static const char *const verdicts[] = {"undecided", "wrong", "right", NULL};
static const char *const countings[] = {"not-taken", "taken", "over-budget", NULL};
static const char *const speed_states[] = {"not-taken", "card-cannot", "timed-out", "measured",
                                           "noisy",     "too-fast",    NULL};
static const char *const likenesses[] = {"neither", "starter", "reference", NULL};
G_STATIC_ASSERT(LIKE_REFERENCE == 2);
G_STATIC_ASSERT(VERDICT_RIGHT == 2 && COUNTS_OVER_BUDGET == 2 && SPEED_TOO_FAST == 5);

static const struct field grade_fields[] = {
    FIELD("on_gpu", FLAG, stored_grade, conditions.on_gpu, NULL),
    FIELD("card", TEXT, stored_grade, conditions.card, NULL),
    FIELD("toolkit", TEXT, stored_grade, conditions.toolkit, NULL),
    FIELD("lacks_confinement", TEXT, stored_grade, conditions.lacks_confinement, NULL),
    FIELD("verdict", WORD, stored_grade, result.verdict, verdicts),
    FIELD("counting", WORD, stored_grade, result.counting, countings),
    FIELD("speed", WORD, stored_grade, result.speed.state, speed_states),
    RESULT("source_sha256", TEXT, source_sha256),
    RESULT("code_hash", TEXT, code_hash),
    FIELD("likeness", WORD, stored_grade, likeness, likenesses),
    RESULT("sizes", TEXT, speed.shape),
    RESULT("pairs", WHOLE, speed.pairs),
    RESULT("ratio", REAL, speed.ratio.median),
    RESULT("ratio_low", REAL, speed.ratio.low),
    RESULT("ratio_high", REAL, speed.ratio.high),
    RESULT("time_s", REAL, speed.time_s),
    RESULT("reference_time_s", REAL, speed.reference_time_s),
    RESULT("flops", REAL, speed.flops),
    RESULT("bytes", REAL, speed.bytes),
    RESULT("results", REAL, speed.results),
    RESULT("clock_mhz", REAL, speed.clock_mhz),
    RESULT("roof_share", REAL, speed.roof_share),
    RESULT("timer_sizes", TEXT, agreement.shape),
    RESULT("timer_reported_gflops", REAL, agreement.reported_gflops),
    RESULT("timer_gflops", REAL, agreement.gflops),
    RESULT("timer_time_s", REAL, agreement.time_s),
    RESULT("output", TEXT, output),
    RESULT("failure", TEXT, failure),
    RESULT("compile_s", REAL, compile_s),
    RESULT("simulate_s", REAL, simulate_s),
    RESULT("gpu_s", REAL, gpu_s),
    {0},
};

static const struct field group_fields[] = {
    FIELD("group", TEXT, group_result, name, NULL),
    FIELD("cases", WHOLE, group_result, cases, NULL),
    FIELD("passed", WHOLE, group_result, passed, NULL),
    {0},
};

static const struct field finding_fields[] = {
    FIELD("file", TEXT, finding, file, NULL),
    FIELD("line", WHOLE, finding, line, NULL),
    FIELD("cost_s", REAL, finding, cost_s, NULL),
    FIELD("message", TEXT, finding, message, NULL),
    {0},
};

static json_t *json_of_field(const struct field *field, const void *value) {
    switch (field->type) {
    case REAL:
        return json_of_number(*(const double *)value);
    case WHOLE:
        return json_integer(*(const int *)value);
    case FLAG:
        return json_boolean(*(const bool *)value);
    case TEXT:
        return json_of_text(value);
    default:
        return json_string(field->words[*(const int *)value]);
    }
}

static json_t *json_of_fields(const struct field *field, const void *holder) {
    json_t *object = json_object();
    for (; field->key; field++)
        json_object_set_new(object, field->key,
                            json_of_field(field, (const char *)holder + field->offset));
    return object;
}

static void read_field(void *value, const struct field *field, const json_t *json) {
    const char *text = json_is_string(json) ? json_string_value(json) : "";
    if (field->type == REAL)
        *(double *)value = json_number_value(json);
    else if (field->type == WHOLE)
        *(int *)value = (int)json_integer_value(json);
    else if (field->type == FLAG)
        *(bool *)value = json_is_true(json);
    else if (field->type == TEXT)
        text_copy(value, field->size_bytes, text);
    for (int i = 0; field->type == WORD && field->words[i]; i++)
        if (strcmp(field->words[i], text) == 0)
            *(int *)value = i;
}

static void read_fields(void *holder, const struct field *field, const json_t *object) {
    for (; field->key; field++)
        read_field((char *)holder + field->offset, field, json_object_get(object, field->key));
}

char *stored_grade_name(const struct class *class, const struct task *task, const char *stored) {
    g_autofree char *folder = g_path_get_dirname(stored);
    return g_strdup_printf("%s/%s.%s.%.16s.json", folder, task->lab->name, task->name,
                           (const char *)g_hash_table_lookup(class->task_hashes, task));
}

bool stored_grade_write(const struct stored_grade *grade, const struct class *class,
                        const struct task *task, const char *stored, GError **error) {
    g_autofree char *name = stored_grade_name(class, task, stored),
                    *path = class_path(class, "%s", name);
    const struct task_result *result = &grade->result;
    json_t *groups = json_array(), *findings = json_array(), *costs = json_object();
    for (size_t i = 0; i < result->group_count; i++)
        json_array_append_new(groups, json_of_fields(group_fields, &result->groups[i]));
    for (size_t i = 0; i < result->findings.count; i++) {
        const struct finding *finding = &result->findings.items[i];
        json_t *object = json_of_fields(finding_fields, finding);
        json_object_set_new(object, "code", json_string(finding_name(finding->code)));
        json_array_append_new(findings, object);
    }
    for (int i = 0; i < METRIC_COUNT; i++)
        json_object_set_new(costs, metric_name(i),
                            json_pack("[oo]", json_of_number(result->costs.of[i]),
                                      json_of_number(result->reference_costs.of[i])));
    json_t *whole = json_pack("{si si so so so}", "format", FORMAT, "rule", MARKING_RULE, "groups",
                              groups, "findings", findings, "costs", costs);
    json_object_update_new(whole, json_of_fields(grade_fields, grade));
    return json_write_safely(whole, JSON_INDENT(1), path, error);
}

static void read_lists(struct task_result *result, const json_t *whole) {
    const json_t *groups = json_object_get(whole, "groups");
    result->group_count = MIN(json_array_size(groups), MOST_GROUPS);
    for (size_t i = 0; i < result->group_count; i++)
        read_fields(&result->groups[i], group_fields, json_array_get(groups, i));
    const json_t *findings = json_object_get(whole, "findings");
    for (size_t i = 0; i < MIN(json_array_size(findings), FINDINGS_MAX); i++) {
        struct finding *finding = &result->findings.items[result->findings.count];
        const char *code = json_string_value(json_object_get(json_array_get(findings, i), "code"));
        read_fields(finding, finding_fields, json_array_get(findings, i));
        result->findings.count += code && finding_code_from_name(&finding->code, code);
    }
    for (int i = 0; i < METRIC_COUNT; i++) {
        const json_t *pair = json_object_get(json_object_get(whole, "costs"), metric_name(i));
        result->costs.of[i] = json_number_value(json_array_get(pair, 0));
        result->reference_costs.of[i] = json_number_value(json_array_get(pair, 1));
    }
}

void stored_grade_start(struct stored_grade *out, const struct class *class,
                        const struct task *task, const char *stored) {
    memset(out, 0, sizeof *out);
    g_autofree char *path = *stored ? class_path(class, "%s", stored) : g_strdup(task->file);
    result_start(&out->result, task, path);
    course_score(&out->result, class->course, task);
}

static void read_whole(struct stored_grade *out, const struct class *class, const struct task *task,
                       const json_t *whole) {
    struct task_result *result = &out->result;
    read_fields(out, grade_fields, whole);
    read_lists(result, whole);
    // If the machine failed too, that may have caused the "wrong" verdict, so discard the verdict.
    if (result->failure[0] && result->verdict == VERDICT_WRONG) {
        result->verdict = VERDICT_UNDECIDED;
        result->findings.count = 0;
    }
    out->is_doubtful = field_number(whole, "format") == 1 && format_1_is_doubtful(result);
    course_score(result, class->course, task);
}

static json_t *load(const struct class *class, const char *name) {
    g_autofree char *path = class_path(class, "%s", name);
    return json_load_file(path, 0, NULL);
}

static bool read_as_last_marked(struct stored_grade *out, const struct class *class,
                                const struct task *task, const char *stored) {
    struct score score;
    const char *name = last_marks_score(&score, class->last_marks, task, stored);
    if (!name)
        return false;
    json_auto_t *whole = load(class, name);
    read_whole(out, class, task, whole);
    out->result.score = score;
    return true;
}

bool stored_grade_read(struct stored_grade *out, const struct class *class, const struct task *task,
                       const char *stored) {
    stored_grade_start(out, class, task, stored);
    if (class->changed_labs)
        return read_as_last_marked(out, class, task, stored);
    g_autofree char *name = stored_grade_name(class, task, stored);
    json_auto_t *whole = load(class, name);
    const double format = field_number(whole, "format");
    const double rule = format == 1 ? 1 : field_number(whole, "rule");
    if (format > FORMAT || rule != MARKING_RULE ||
        (json_is_true(json_object_get(whole, "on_gpu")) &&
         g_strcmp0(field_text(whole, "card"), class->card) != 0))
        return false;
    read_whole(out, class, task, whole);
    return true;
}
