// Collects one task's versions from a lab's attempts, and chooses which ones to chart.
#include "grader/workspace/page/parts.h"

json_t *item_with(json_t *list, const char *key, const char *text) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(field_text(json_array_get(list, i), key), text) == 0)
            return json_array_get(list, i);
    return NULL;
}

static struct version version_in(json_t *attempt, const struct task *task, int number) {
    json_t *grade = json_object_get(attempt, "grade");
    json_t *lab = json_array_get(json_object_get(grade, "labs"), 0);
    json_t *result = item_with(json_object_get(lab, "tasks"), "task", task->name);
    json_t *speed = json_object_get(result, "speed");
    const bool has_speed = json_is_true(json_object_get(result, "correct")) &&
                           field_number(speed, "gbs") > 0 &&
                           field_number(speed, "reference_gbs") > 0;
    return (struct version){
        .first_number = number,
        .number = number,
        .time = field_text(attempt, "time"),
        .card = field_text(grade, "card"),
        .source =
            json_string_value(json_object_get(json_object_get(attempt, "sources"), task->file)),
        .on_gpu = strcmp(field_text(grade, "backend"), "gpu") == 0,
        .task = result,
        .plot_data = json_object_get(json_object_get(attempt, "portraits"), task->name),
        .speed = has_speed ? speed : NULL,
    };
}

static bool is_no_different(const struct version *a, const struct version *b) {
    return a->source && g_strcmp0(a->source, b->source) == 0 && a->on_gpu == b->on_gpu &&
           strcmp(a->card, b->card) == 0 && !a->speed == !b->speed &&
           field_number(a->task, "points") == field_number(b->task, "points");
}

static double find_record_gbs(const struct history *history, json_t *benches) {
    const json_t *speed = history->timed->speed;
    double gbs = 0;
    for (size_t i = 0; i < json_array_size(benches); i++) {
        json_t *bench = json_array_get(benches, i);
        json_t *row = item_with(json_object_get(bench, "results"), "name", history->task->record);
        const double giga_rate = field_number(row, "rate") / 1e9;
        if (giga_rate <= 0 || strcmp(field_text(bench, "device"), history->timed->card) != 0)
            continue;
        if (strcmp(field_text(row, "unit"), "bytes/s") == 0)
            gbs = giga_rate;
        else if (field_number(speed, "gflops") > 0)
            gbs = giga_rate * field_number(speed, "gbs") / field_number(speed, "gflops");
    }
    return gbs;
}

struct history history_of(const struct task *task, json_t *attempts, json_t *benches) {
    struct history history = {task, .versions = g_new(struct version, json_array_size(attempts))};
    for (size_t i = 0; i < json_array_size(attempts); i++) {
        struct version version = version_in(json_array_get(attempts, i), task, (int)i + 1);
        if (!version.task)
            continue;
        if (history.count > 0 && is_no_different(&history.versions[history.count - 1], &version))
            version.first_number = history.versions[--history.count].first_number;
        if (version.speed)
            history.timed = &history.versions[history.count];
        history.versions[history.count++] = version;
    }
    if (history.timed && task->record)
        history.record_gbs = find_record_gbs(&history, benches);
    return history;
}

struct short_text attempt_label(const struct version *version) {
    struct short_text label;
    text_format(label.text, sizeof label.text, "attempt %d", version->number);
    return label;
}

double speed_score(const struct history *history, const struct version *version,
                   G_GNUC_UNUSED const void *context) {
    const bool is_comparable = version->speed && strcmp(version->card, history->timed->card) == 0;
    return is_comparable ? field_number(version->speed, "gbs") : 0;
}

GPtrArray *versions_to_chart(const struct history *history, size_t most,
                             double (*score)(const struct history *, const struct version *,
                                             const void *context),
                             const void *context) {
    GPtrArray *chosen = g_ptr_array_new();
    const struct version *best = NULL;
    for (size_t i = 0; i < history->count; i++) {
        const struct version *version = &history->versions[i];
        if (score(history, version, context) <= 0)
            continue;
        if (!best || score(history, version, context) > score(history, best, context))
            best = version;
        g_ptr_array_add(chosen, (void *)version);
    }
    while (chosen->len > most)
        g_ptr_array_remove_index(chosen, chosen->pdata[1] == best ? 2 : 1);
    return chosen;
}
