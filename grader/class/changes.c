// Compares each student's mark with the one that was last published, and says why it has changed.
#include "grader/class/summary.h"

#include <math.h>

#include "grader/class/last_marks.h"
#include "grader/output/json.h"

static const double least_change = 0.005;

static double shown_points(const json_t *entry) {
    const bool has_points =
        g_strv_contains((const char *[]){"final", "pending", NULL}, field_text(entry, "status"));
    return has_points ? field_number(entry, "points") : NAN;
}

// Returns whether the course file now gives other points for the lab of this "LAB/TASK".
static bool has_new_terms(const struct class *class, const char *task) {
    g_autofree char *name = g_path_get_dirname(task);
    const struct lab *lab = course_lab_named(class->course, name);
    const json_t *last = lab ? last_marks_of_lab(class->last_marks, lab) : NULL;
    return last && strcmp(rules_of_course(class->course, lab), field_text(last, "terms")) != 0;
}

static void explain_task(GPtrArray *causes, const struct class *class, const char *task,
                         const json_t *before, const json_t *now) {
    const double from = field_number(before, "points"), to = field_number(now, "points");
    if (!before || !now)
        sentences_add(causes, "%s is %s part of the assignment.", task, now ? "now" : "no longer");
    else if (fabs(to - from) < least_change)
        return;
    else if (!*field_text(now, "stored"))
        sentences_add(causes, "%s went from %.4g to 0, as no file counts for it now.", task, from);
    else if (strcmp(field_text(before, "stored"), field_text(now, "stored")) != 0)
        sentences_add(causes, "%s went from %.4g to %.4g, as another version counts now: %s.", task,
                      from, to, field_text(now, "file"));
    else
        sentences_add(causes, "%s went from %.4g to %.4g, as %s.", task, from, to,
                      has_new_terms(class, task) ? "the course file gives other points for it"
                                                 : "its file was graded in the meantime");
}

// Adds to `causes` each "reckoning" sentence (a step of the mark's calculation) that is in `entry`
// but not in `other`.
static void explain_reckoning(GPtrArray *causes, const char *label, const json_t *entry,
                              const json_t *other) {
    g_autoptr(GPtrArray) own = g_ptr_array_new(), others = g_ptr_array_new();
    texts_from_json(own, json_object_get(entry, "reckoning"));
    texts_from_json(others, json_object_get(other, "reckoning"));
    for (guint i = 0; i < own->len; i++)
        if (!g_ptr_array_find(others, own->pdata[i], NULL))
            sentences_add(causes, "%s \"%s\"", label, (const char *)own->pdata[i]);
}

static void explain(GPtrArray *causes, const struct class *class, json_t *before, json_t *now) {
    const char *senders = field_text(now, "senders"),
               *senders_before = field_text(before, "senders");
    if (*senders && *senders_before && strcmp(senders, senders_before) != 0)
        sentences_add(causes,
                      "The student's work is now that of %s in the downloads, and was that of %s.",
                      senders, senders_before);
    json_t *tasks_before = json_object_get(before, "tasks"), *tasks = json_object_get(now, "tasks");
    const char *task;
    json_t *entry;
    json_object_foreach (tasks, task, entry)
        explain_task(causes, class, task, json_object_get(tasks_before, task), entry);
    json_object_foreach (tasks_before, task, entry)
        explain_task(causes, class, task, entry, json_object_get(tasks, task));
    explain_reckoning(causes, "The feedback now says:", now, before);
    explain_reckoning(causes, "It said:", before, now);
}

void changes_add(GArray *changes, const struct class *class, const char *id, json_t *before,
                 json_t *now, const char *obstacle) {
    const double from = shown_points(before), to = shown_points(now);
    if (strcmp(field_text(before, "status"), field_text(now, "status")) == 0 &&
        !(fabs(to - from) >= least_change))
        return;
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    const char *senders = field_text(now, "senders");
    if (!before)
        sentences_add(causes, "The student had no mark before.%s%s%s",
                      *senders ? " Their work is that of " : "", senders,
                      *senders ? " in the downloads." : "");
    else if (!now)
        sentences_add(causes, "The work under this id is now another id's or has been removed, or "
                              "the row of adjustments.csv that gave the mark is gone.");
    else if (!isnan(to))
        explain(causes, class, before, now);
    sentences_add(causes, "%s", obstacle ? obstacle : "");
    if (causes->len == 0)
        sentences_add(causes, "What kept the mark %s is settled.", field_text(before, "status"));
    g_ptr_array_add(causes, NULL);
    g_autofree char *cause = g_strjoinv(" ", (char **)causes->pdata);
    const struct change change = {text_keep(id),
                                  text_keep(field_text(now ? now : before, "name")),
                                  from,
                                  to,
                                  text_keep(field_text(before, "status")),
                                  text_keep(field_text(now, "status")),
                                  text_keep(cause)};
    g_array_append_val(changes, change);
}

static const char *mark_as_text(double points, const char *status) {
    if (isnan(points))
        return *status ? status : "no mark";
    return text_keep_format("%g (%s)", points, status);
}

const char *change_as_text(const struct change *change) {
    return text_keep_format("From %s to %s. %s",
                            mark_as_text(change->points_before, change->status_before),
                            mark_as_text(change->points, change->status), change->cause);
}
