#include "grader/workspace/attempts.h"

#include "common/failure.h"
#include "common/text.h"
#include "grader/grading/check/plot_data.h"
#include "grader/grading/report/grade_report.h"
#include "grader/grading/report/plot_data_json.h"
#include "grader/grading/result/score.h"
#include "grader/toolchain/kit.h"
#include "grader/workspace/stored.h"
#include "grader/workspace/workspace.h"

enum { FORMAT = 1 };

struct attempt {
    struct points points;
    bool is_right;
    double ratio;
};

static bool read_attempt(struct attempt *out, json_t *whole, GError **error) {
    json_error_t problem;
    json_t *correct = NULL, *speed = NULL;
    struct points *points = &out->points;
    if (json_unpack_ex(whole, &problem, 0, "{s{s[{sF sF sF so so}]}}", "grade", "labs", "points",
                       &points->earned, "pending_points", &points->pending, "max_points",
                       &points->most, "correct", &correct, "speed", &speed) != 0)
        return fail(error, "%s", problem.text);
    out->is_right = json_is_true(correct);
    out->ratio = out->is_right ? field_number(speed, "ratio") : 0;
    return true;
}

static bool is_sound(json_t *whole, GError **error) {
    return read_attempt(&(struct attempt){0}, whole, error);
}

static const struct stored_kind kind = {".attempt.json", FORMAT, is_sound};

// Returns the source that was graded, or JSON null if the file has changed since then.
static json_t *graded_source(const struct task_result *result) {
    g_autofree char *text = text_read(result->path, NULL);
    g_autofree char *hash =
        text ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) : NULL;
    return json_of_text(g_strcmp0(hash, result->source_sha256) == 0 ? text : NULL);
}

// Returns what the report draws for a task. A prediction for another card gets that card's roofs.
static json_t *portrait_of(const struct task *task, const struct task_result *result) {
    json_t *portrait = json_of_plot_data(&result->plot_data);
    const char *name = result->predicted.card;
    struct card card;
    if (*name && strcmp(name, result->plot_data.roofs.card) != 0 && kit_card(&card, name, NULL)) {
        g_autofree struct plot_data *other = g_new0(struct plot_data, 1);
        plot_data_add_roofs(other, task->spec, &card);
        json_auto_t *stored = json_of_plot_data(other);
        json_object_set(portrait, "predicted_roofs", json_object_get(stored, "roofs"));
    }
    return portrait;
}

static json_t *new_attempt(const struct lab *lab, const struct task_result *results,
                           const struct conditions *conditions) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format_iso8601(now);
    json_t *sources = json_object(), *plots = json_object();
    for (size_t i = 0; i < lab->task_count; i++) {
        json_object_set_new(sources, lab->tasks[i].file, graded_source(&results[i]));
        json_object_set_new(plots, lab->tasks[i].name, portrait_of(&lab->tasks[i], &results[i]));
    }
    return json_pack("{si ss so so so}", "format", FORMAT, "time", time, "grade",
                     json_of_grades(results, lab->task_count, conditions), "sources", sources,
                     "portraits", plots);
}

bool attempt_keep(const char *top, const struct lab *lab, const struct task_result *results,
                  const struct conditions *conditions, GError **error) {
    json_auto_t *attempt = new_attempt(lab, results, conditions);
    g_autofree char *folder = workspace_stored_path(top, lab, NULL);
    return stored_add(folder, &kind, attempt, error);
}

json_t *attempts_at(const char *top, const struct lab *lab) {
    g_autofree char *folder = workspace_stored_path(top, lab, NULL);
    return stored_in(folder, &kind);
}

const char *lab_state_name(enum lab_state state) {
    static const char *const names[] = {
        [LAB_NOT_STARTED] = "not started", [LAB_STARTED] = "started", [LAB_DONE] = "done"};
    return names[state];
}

// Returns whether `points` is at least as good as `best`. With equal earned points, fewer pending
// points win: a GPU that found the work slow says more than a simulator that could not tell.
static bool is_as_good(struct points points, struct points best) {
    return points.earned > best.earned ||
           (points.earned == best.earned && (points.earned == 0 || points.pending <= best.pending));
}

bool attempt_repeats_last(const char *top, const struct lab *lab, const struct task_result *results,
                          const struct conditions *conditions) {
    json_auto_t *attempts = attempts_at(top, lab);
    if (json_array_size(attempts) == 0)
        return false;
    json_t *last = json_array_get(attempts, json_array_size(attempts) - 1);
    json_auto_t *next = new_attempt(lab, results, conditions);
    struct attempt before = {0}, now = {0};
    return json_equal(json_object_get(last, "sources"), json_object_get(next, "sources")) &&
           read_attempt(&before, last, NULL) && read_attempt(&now, next, NULL) &&
           is_as_good(before.points, now.points);
}

struct standing standing_after(const char *top, const struct lab *lab, json_t *attempts) {
    struct standing standing = {0};
    for (size_t i = 0; i < lab->task_count; i++)
        if (workspace_has_work(top, lab, lab->tasks[i].file))
            standing.state = LAB_STARTED;
    for (size_t i = 0; i < json_array_size(attempts); i++) {
        struct attempt attempt = {0};
        if (!read_attempt(&attempt, json_array_get(attempts, i), NULL))
            continue;
        standing.attempts++;
        standing.best_ratio = MAX(standing.best_ratio, attempt.ratio);
        if (!is_as_good(attempt.points, standing.best))
            continue;
        standing.best = attempt.points;
        const bool is_done =
            attempt.is_right && !points_were_lost(attempt.points) && attempt.points.earned > 0;
        standing.state = is_done ? LAB_DONE : LAB_STARTED;
    }
    return standing;
}

struct standing standing_in(const char *top, const struct lab *lab) {
    json_auto_t *attempts = attempts_at(top, lab);
    return standing_after(top, lab, attempts);
}
