#include "grader/grading/report/grade_report.h"

#include <math.h>

#include "grader/grading/result/samples.h"
#include "grader/grading/result/score.h"

static void set_points(json_t *object, struct points points) {
    json_object_set_new(object, "points", json_of_number(points.earned));
    json_object_set_new(object, "pending_points", json_of_number(points.pending));
    json_object_set_new(object, "max_points", json_of_number(points.most));
}

json_t *json_of_points(struct points points) {
    json_t *object = json_object();
    set_points(object, points);
    return object;
}

json_t *json_of_verdict(enum verdict verdict) {
    return verdict == VERDICT_UNDECIDED ? json_null() : json_boolean(verdict == VERDICT_RIGHT);
}

static json_t *json_of_speed(const struct task_result *result) {
    if (!result || !result_was_timed(result))
        return json_null();
    const struct speed *speed = &result->speed;
    // A task rated in results allows methods with different FLOP counts, so it reports no GFLOPS.
    const double flops = result->rubric.unit == UNIT_RESULTS ? NAN : speed->flops;
    const struct {
        const char *key;
        double value;
    } figures[] = {
        {"ratio", speed->ratio.median},
        {"ratio_low", speed->ratio.low},
        {"ratio_high", speed->ratio.high},
        {"pairs", speed->pairs},
        {"time_ms", 1e3 * speed->time_s},
        {"reference_time_ms", 1e3 * speed->reference_time_s},
        {"gflops", flops / speed->time_s / 1e9},
        {"reference_gflops", flops / speed->reference_time_s / 1e9},
        {"gbs", speed->bytes / speed->time_s / 1e9},
        {"reference_gbs", speed->bytes / speed->reference_time_s / 1e9},
        {"mresults_per_s", speed->results / speed->time_s / 1e6},
        {"reference_mresults_per_s", speed->results / speed->reference_time_s / 1e6},
        {"clock_mhz", speed->clock_mhz},
        {"roof_share", speed->roof_share},
    };
    json_t *object = json_pack("{ss ss ss sb}", "task", result->task, "sizes", speed->shape, "unit",
                               speed_unit(result), "noisy", speed->state == SPEED_NOISY);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        json_object_set_new(object, figures[i].key, json_of_number(figures[i].value));
    return object;
}

static json_t *json_of_agreement(const struct agreement *figures) {
    if (!figures->shape[0])
        return json_null();
    return json_pack("{ss so so so}", "sizes", figures->shape, "reported_gflops",
                     json_of_number(figures->reported_gflops), "gflops",
                     json_of_number(figures->gflops), "time_ms",
                     json_of_number(1e3 * figures->time_s));
}

static json_t *json_of_groups(const struct task_result *result) {
    json_t *list = json_array();
    for (const struct group_result *group = result->groups;
         group < result->groups + result->group_count; group++)
        json_array_append_new(list, json_pack("{ss si si}", "group", group->name, "cases",
                                              group->cases, "passed", group->passed));
    return list;
}

static json_t *json_of_counts(const struct task_result *result) {
    json_t *list = json_array();
    for (size_t i = 0; i < result->rubric.target_count && result->counting == COUNTS_TAKEN; i++) {
        const struct count_target *target = &result->rubric.targets[i];
        json_array_append_new(
            list,
            json_pack("{ss so so so sb}", "measure", metric_name(target->metric), "cost",
                      json_of_number(result->costs.of[target->metric]), "reference_cost",
                      json_of_number(result->reference_costs.of[target->metric]), "slack",
                      json_of_number(target->slack), "passed", target_is_met(result, target)));
    }
    return list;
}

static json_t *json_of_task(const struct task_result *result) {
    const struct score *score = &result->score;
    json_t *object = json_pack(
        "{ss so so so}", "task", result->task, "file", json_of_text(result->path), "source_sha256",
        json_of_text(result->source_sha256), "correct", json_of_verdict(result->verdict));
    set_points(object, score->total);
    json_object_update_new(
        object,
        json_pack("{s{so so so} so so so so so so}", "parts", "correct",
                  json_of_points(score->correct), "efficient", json_of_points(score->efficient),
                  "fast", json_of_points(score->fast), "groups", json_of_groups(result), "counts",
                  json_of_counts(result), "speed", json_of_speed(result), "findings",
                  json_of_findings(&result->findings), "output", json_of_text(result->output),
                  "failure", json_of_text(result->failure)));
    json_object_set_new(object, "agreement", json_of_agreement(&result->agreement));
    json_object_set_new(object, "grading_seconds",
                        json_pack("{sf sf sf}", "compile", result->compile_s, "simulate",
                                  result->simulate_s, "gpu", result->gpu_s));
    return object;
}

// Returns one lab as JSON. A lab is wrong if any task is, and its speed is that of the task with
// the lowest ratio to its reference.
static json_t *json_of_lab(const struct task_result *results, size_t count, struct points total) {
    enum verdict verdict = VERDICT_RIGHT;
    const struct task_result *slowest = NULL;
    json_t *findings = json_array(), *tasks = json_array();
    for (const struct task_result *result = results; result < results + count; result++) {
        if (verdict != VERDICT_WRONG && result->verdict != VERDICT_RIGHT)
            verdict = result->verdict;
        if (result_was_timed(result) &&
            (!slowest || result->speed.ratio.median < slowest->speed.ratio.median))
            slowest = result;
        json_t *task = json_of_task(result);
        json_array_extend(findings, json_object_get(task, "findings"));
        json_array_append_new(tasks, task);
    }
    json_t *object = json_pack("{ss so}", "lab", results->lab, "correct", json_of_verdict(verdict));
    set_points(object, total);
    json_object_update_new(object, json_pack("{so so so}", "speed", json_of_speed(slowest),
                                             "findings", findings, "tasks", tasks));
    return object;
}

json_t *json_of_grades(const struct task_result *results, size_t count,
                       const struct conditions *conditions) {
    json_t *labs = json_array();
    for (size_t first = 0, span; first < count; first += span) {
        struct points total;
        span = lab_span(&total, results + first, count - first);
        json_array_append_new(labs, json_of_lab(results + first, span, total));
    }
    json_t *seed =
        conditions->seed == SECRET_SEED ? json_null() : json_integer((json_int_t)conditions->seed);
    return json_pack("{si ss ss ss so sb so}", "format", JSON_FORMAT, "backend",
                     conditions->on_gpu ? "gpu" : "sim", "card", conditions->card, "toolkit",
                     conditions->toolkit, "seed", seed, "confined",
                     !conditions->lacks_confinement[0], "labs", labs);
}
