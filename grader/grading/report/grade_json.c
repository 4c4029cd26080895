#include "grader/grading/report/grade_report.h"

#include "grader/grading/result/score.h"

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
        json_t *task = json_of_result(result);
        json_array_extend(findings, json_object_get(task, "findings"));
        json_array_append_new(tasks, task);
    }
    json_t *object = json_pack("{ss so}", "lab", results->lab, "correct", json_of_verdict(verdict));
    json_object_update_new(object, json_of_points(total));
    json_t *speed = slowest ? json_of_speed(slowest) : json_null();
    json_object_update_new(
        object, json_pack("{so so so}", "speed", speed, "findings", findings, "tasks", tasks));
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
