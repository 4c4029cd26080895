#include "grader/workspace/attempts.h"

#include "common/failure.h"
#include "common/text.h"
#include "grader/grading/score.h"
#include "grader/reports/grade_report.h"
#include "grader/reports/portrait_json.h"
#include "grader/reports/terminal.h"
#include "grader/toolchain/kit.h"
#include "grader/workspace/workspace.h"

enum { FORMAT = 1 };
static const char suffix[] = ".attempt.json";

// Null if the file has been saved again since it was graded.
static json_t *graded_source(const struct task_result *result) {
    g_autofree char *text = text_read(result->path, NULL);
    g_autofree char *hash =
        text ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) : NULL;
    return json_of_text(g_strcmp0(hash, result->source_sha256) == 0 ? text : NULL);
}

bool attempt_keep(const char *top, const struct lab *lab, const struct task_result *results,
                  const struct conditions *conditions, GError **error) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format_iso8601(now);
    json_t *sources = json_object(), *portraits = json_object();
    for (size_t i = 0; i < lab->task_count; i++) {
        json_object_set_new(sources, lab->tasks[i].file, graded_source(&results[i]));
        json_object_set_new(portraits, lab->tasks[i].name, json_of_portrait(&results[i].portrait));
    }
    json_auto_t *attempt = json_pack("{si ss so so so}", "format", FORMAT, "time", time, "grade",
                                     json_of_grades(results, lab->task_count, conditions),
                                     "sources", sources, "portraits", portraits);
    g_autofree char *text = json_dumps(attempt, JSON_STYLE);
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S-%f");
    g_autofree char *name = g_strconcat(stamp, suffix, NULL);
    g_autofree char *path = workspace_record_path(top, lab, name);
    return write_safely(path, text, strlen(text), error);
}

struct attempt {
    struct points points;
    bool is_right;
    double ratio;
};

static bool read_attempt(struct attempt *out, const char *path, GError **error) {
    json_error_t problem;
    json_auto_t *whole = json_load_file(path, 0, &problem);
    int format = 0;
    if (!whole || json_unpack_ex(whole, &problem, 0, "{si}", "format", &format) != 0)
        return fail(error, "%s", problem.text);
    if (format > FORMAT)
        return fail(error, "its format is that of a newer peaklab than this one");
    json_t *correct = NULL, *speed = NULL;
    struct points *points = &out->points;
    if (json_unpack_ex(whole, &problem, 0, "{s{s[{sF sF sF so so}]}}", "grade", "labs", "points",
                       &points->earned, "pending_points", &points->pending, "max_points",
                       &points->most, "correct", &correct, "speed", &speed) != 0)
        return fail(error, "%s", problem.text);
    out->is_right = json_is_true(correct);
    out->ratio = out->is_right ? json_number_value(json_object_get(speed, "ratio")) : 0;
    return true;
}

// Of two with equal points, the one that settled more says more: a GPU that found the work slow
// outranks a simulator that could not tell.
static bool is_as_good(struct points points, struct points best) {
    return points.earned > best.earned ||
           (points.earned == best.earned && (points.earned == 0 || points.pending <= best.pending));
}

static void add_attempt(struct standing *standing, const struct attempt *attempt) {
    standing->attempts++;
    standing->best_ratio = MAX(standing->best_ratio, attempt->ratio);
    if (!is_as_good(attempt->points, standing->best))
        return;
    standing->best = attempt->points;
    const bool is_done =
        attempt->is_right && !points_were_lost(attempt->points) && attempt->points.earned > 0;
    standing->state = is_done ? LAB_DONE : LAB_STARTED;
}

struct standing standing_in(const char *top, const struct lab *lab) {
    struct standing standing = {0};
    for (size_t i = 0; i < lab->task_count; i++)
        if (workspace_has_work(top, lab, lab->tasks[i].file))
            standing.state = LAB_STARTED;
    g_autofree char *folder = workspace_record_path(top, lab, NULL);
    g_auto(GStrv) paths = folder_entries(folder, suffix);
    for (char **path = paths; *path; path++) {
        g_autoptr(GError) error = NULL;
        struct attempt attempt = {0};
        if (read_attempt(&attempt, *path, &error))
            add_attempt(&standing, &attempt);
        else
            print_styled(stderr, STYLE_WARNING, "peaklab: %s is left out: %s\n", *path,
                         error->message);
    }
    return standing;
}

const struct lab *next_unfinished(const char *top, const GPtrArray *labs) {
    for (guint i = 0; i < labs->len; i++)
        if (standing_in(top, labs->pdata[i]).state != LAB_DONE)
            return labs->pdata[i];
    return NULL;
}
