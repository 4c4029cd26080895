// A task's result loses nothing on its way through JSON.
#include "grader/grading/result/result_json.h"

#include <math.h>

#include "common/text.h"
#include "grader/grading/report/grade_report.h"
#include "grader/grading/result/score.h"
#include "tests/support/test.h"

#define DRAW_TEXT(rand, array) draw_text(rand, array, sizeof(array))

static int below(GRand *rand, int count) {
    return g_rand_int_range(rand, 0, count);
}

static double draw_amount(GRand *rand) {
    return pow(10, g_rand_double_range(rand, -6, 12));
}

static void draw_text(GRand *rand, char *out, size_t out_bytes) {
    static const char *const pieces[] = {"a", "Z", " ", "\"", "\\", "\n", "é", "核", "%s"};
    g_autoptr(GString) text = g_string_new("x");
    for (int i = below(rand, 60); i > 0; i--)
        g_string_append(text, pieces[below(rand, G_N_ELEMENTS(pieces))]);
    text_copy(out, out_bytes, text->str);
}

static struct rubric draw_rubric(GRand *rand) {
    struct rubric rubric = {.unit = below(rand, UNIT_COUNT)};
    rubric.correct_points = g_rand_double_range(rand, 1, 50);
    rubric.efficient_points = g_rand_double_range(rand, 0, 50);
    rubric.fast_points = below(rand, 50);
    rubric.tolerance = g_rand_double_range(rand, 0, 0.3);
    rubric.floor_ratio = g_rand_double_range(rand, 0, 0.6);
    rubric.target_count = 1 + below(rand, METRIC_COUNT);
    for (size_t i = 0; i < rubric.target_count; i++) {
        rubric.targets[i].metric = below(rand, METRIC_COUNT);
        rubric.targets[i].slack = g_rand_double_range(rand, 1, 2);
    }
    return rubric;
}

static void draw_measurements(GRand *rand, struct task_result *result) {
    struct speed *speed = &result->speed;
    speed->state = below(rand, SPEED_TOO_FAST + 1);
    if (result_was_timed(result)) {
        double *const amounts[] = {&speed->ratio.low, &speed->ratio.high,       &speed->time_s,
                                   &speed->flops,     &speed->reference_time_s, &speed->bytes,
                                   &speed->results,   &speed->clock_mhz,        &speed->roof_share};
        for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
            *amounts[i] = draw_amount(rand);
        speed->ratio.median = g_rand_double_range(rand, 0, 1.2);
        speed->pairs = below(rand, 100);
        DRAW_TEXT(rand, speed->shape);
    }
    if (g_rand_boolean(rand)) {
        DRAW_TEXT(rand, result->agreement.shape);
        result->agreement.reported_gflops = g_rand_boolean(rand) ? draw_amount(rand) : NAN;
        result->agreement.gflops = draw_amount(rand);
        result->agreement.time_s = draw_amount(rand);
    }
    result->counting = below(rand, COUNTS_OVER_BUDGET + 1);
    for (int i = 0; i < METRIC_COUNT; i++) {
        result->costs.of[i] = round(draw_amount(rand));
        result->reference_costs.of[i] = draw_amount(rand);
    }
    result->compile_s = draw_amount(rand);
    result->simulate_s = draw_amount(rand);
    result->gpu_s = draw_amount(rand);
}

static void draw_prediction(GRand *rand, struct predicted_speed *predicted) {
    DRAW_TEXT(rand, predicted->card);
    DRAW_TEXT(rand, predicted->shape);
    double *const amounts[] = {
        &predicted->time_s, &predicted->ratio.median, &predicted->ratio.low, &predicted->ratio.high,
        &predicted->flops,  &predicted->bytes,        &predicted->results};
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        *amounts[i] = draw_amount(rand);
    predicted->is_at_least = g_rand_boolean(rand);
    predicted->bottleneck.bound = below(rand, LIMIT_COUNT);
    for (int i = 0; i < RESOURCE_COUNT; i++)
        predicted->bottleneck.busy[i] = below(rand, 101) / 100.0;
    DRAW_TEXT(rand, predicted->bottleneck.file);
    predicted->bottleneck.line = below(rand, 100);
}

static struct task_result *draw_result(guint32 seed) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    struct task_result *result = g_new0(struct task_result, 1);
    DRAW_TEXT(rand, result->lab);
    DRAW_TEXT(rand, result->lab_title);
    DRAW_TEXT(rand, result->task);
    DRAW_TEXT(rand, result->path);
    DRAW_TEXT(rand, result->source_sha256);
    if (g_rand_boolean(rand))
        DRAW_TEXT(rand, result->output);
    if (g_rand_boolean(rand))
        DRAW_TEXT(rand, result->failure);
    result->kind = below(rand, TASK_TIMER + 1);
    result->rubric = draw_rubric(rand);
    result->verdict = below(rand, VERDICT_RIGHT + 1);
    result->group_count = below(rand, MOST_GROUPS + 1);
    for (size_t i = 0; i < result->group_count; i++) {
        DRAW_TEXT(rand, result->groups[i].name);
        result->groups[i].cases = 1 + below(rand, 3);
        result->groups[i].passed = below(rand, result->groups[i].cases + 1);
    }
    for (int line = below(rand, 2 * FINDINGS_MAX) - FINDINGS_MAX / 2; line >= 0; line--)
        findings_add(&result->findings, below(rand, FINDING_CODE_COUNT),
                     (struct source_place){line ? "a.cu" : NULL, line}, "%s", result->lab_title);
    draw_measurements(rand, result);
    if (g_rand_boolean(rand))
        draw_prediction(rand, &result->predicted);
    else if (g_rand_boolean(rand))
        DRAW_TEXT(rand, result->why_no_prediction);
    result->score = score_of(result);
    return result;
}

static char *report_of(const struct task_result *result) {
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&text, &size_bytes);
    print_grades(out, result, 1, &(struct conditions){.on_gpu = true, .card = "H100"});
    fclose(out);
    return text;
}

TEST(a_result_that_is_read_back_has_the_same_json_report_and_score) {
    g_autofree struct task_result *read = g_new(struct task_result, 1);
    for (guint32 seed = 0; seed < 500; seed++) {
        g_autofree struct task_result *drawn = draw_result(seed);
        g_autofree char *text = json_as_text(json_of_result(drawn), JSON_COMPACT);
        json_auto_t *object = json_loads(text, 0, NULL);
        REQUIRE(result_from_json(read, object, NULL));
        g_autofree char *again = json_as_text(json_of_result(read), JSON_COMPACT);
        g_autofree char *report = report_of(drawn), *report_again = report_of(read);
        REQUIRE(CHECK_TEXT(again, text) && CHECK_TEXT(report_again, report));
        CHECK_NEAR(score_of(read).total.earned, drawn->score.total.earned, 0);
        CHECK_NEAR(score_of(read).total.pending, drawn->score.total.pending, 0);
        CHECK_NEAR(score_of(read).total.most, drawn->score.total.most, 0);
    }
}

TEST(a_value_with_no_meaning_is_refused) {
    const char *const slips[][2] = {
        {"[]", "an object"},
        {"{\"kind\": \"poem\"}", "`kind`"},
        {"{\"speed\": \"measured\"}", "an object"},
        {"{\"speed\": {\"ratio\": \"1\"}}", "`ratio`"},
        {"{\"groups\": [{\"cases\": 1.5}]}", "`cases`"},
        {"{\"rubric\": {\"targets\": [{\"measure\": \"luck\"}]}}", "luck"},
    };
    g_autofree struct task_result *read = g_new(struct task_result, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        g_autoptr(GError) error = NULL;
        json_auto_t *object = json_loads(slips[i][0], 0, NULL);
        REQUIRE(!result_from_json(read, object, &error));
        CHECK_CONTAINS(error->message, slips[i][1]);
    }
}

TEST(a_later_releases_fields_and_findings_are_passed_over) {
    json_auto_t *object = json_loads("{\"correct\": false, \"new\": 1, \"findings\": "
                                     "[{\"code\": \"new\"}, {\"code\": \"race\", \"line\": 7}]}",
                                     0, NULL);
    g_autofree struct task_result *read = g_new(struct task_result, 1);
    REQUIRE(result_from_json(read, object, NULL));
    CHECK_INT(read->verdict, VERDICT_WRONG);
    CHECK_INT(read->findings.count, 1);
    CHECK_INT(read->findings.items[0].line, 7);
}
